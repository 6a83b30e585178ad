"""The linter: files or text in, findings out. See `pipeline`."""
