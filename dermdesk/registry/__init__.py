"""A melanoma registry: reading it, its indices, its study and similar patients."""
