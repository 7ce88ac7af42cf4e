"""The registry page: its import, its counts and one patient against it."""
