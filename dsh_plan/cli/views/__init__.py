"""Records into words."""
