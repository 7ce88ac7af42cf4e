"""How well a bundle does, measured through the app's own analysis. It needs no torch."""
