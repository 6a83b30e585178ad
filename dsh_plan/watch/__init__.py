"""Keeping a plan fresh in the background, and telling the user when it needs them."""
