"""Every analysis of the registry paper, on the user's own registry."""
