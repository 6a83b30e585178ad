"""Likely files: where the work on an issue will be, guessed from the clone and its history."""
