"""Fits, metrics, curves and conformal sets. Knows no melanoma."""
