"""Opening, locking and looking after a workspace."""
