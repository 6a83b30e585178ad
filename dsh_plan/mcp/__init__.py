"""The tools for agents. Only `server` imports the SDK."""
