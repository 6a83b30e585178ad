"""Putting the git hooks, the agent skills and the gh extension in place."""
