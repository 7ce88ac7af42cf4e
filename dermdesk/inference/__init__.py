"""Model bundles, ONNX Runtime, and the analysis of one lesion."""
