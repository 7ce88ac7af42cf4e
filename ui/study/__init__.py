"""The registry study in the window."""
