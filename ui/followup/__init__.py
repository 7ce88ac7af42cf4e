"""Two visits of one lesion compared, and the scale that gives millimetres."""
