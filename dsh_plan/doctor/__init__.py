"""Check all that dsh-plan relies on, and say how to mend each part. It changes nothing."""
