"""The model in use: what it is, how well it does, and replacing it."""
