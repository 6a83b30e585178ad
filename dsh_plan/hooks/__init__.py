"""The git hooks. They run on every commit, so they import little and never use the network."""
