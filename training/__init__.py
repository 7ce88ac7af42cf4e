"""Data sets, networks, recipes, fitting, evaluation and export."""
