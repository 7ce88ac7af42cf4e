"""Labelled image sets, as their publishers lay them out. Training and the atlas both read them."""
