"""Read a photo, judge it, measure it, align two."""
