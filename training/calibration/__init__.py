"""From a network's raw outputs to probabilities, thresholds and refusals. It needs no torch."""
