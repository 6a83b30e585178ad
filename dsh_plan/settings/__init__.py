"""Settings: the schema's defaults, then the user's file, then the repo's."""
