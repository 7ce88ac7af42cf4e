"""Lesions that look like the one on screen."""
