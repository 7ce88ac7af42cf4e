"""One lesion: its photos, its checklist and what the model says."""
