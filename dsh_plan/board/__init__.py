"""A local page that shows one repo's plan and acts on it. Only `server` and what it imports need the board extra."""
