"""Bring the store up to date with GitHub, committing with each page what is still to fetch. See `run`."""
