"""The user's clone: its work tree, its remotes and its git settings."""
