"""The seven criteria and their scores."""
