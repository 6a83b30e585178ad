"""One module for each subcommand, loaded only when it runs. Each has a `command`."""
