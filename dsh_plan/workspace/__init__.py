"""One repo's use cases. The command line is a thin face on these."""
