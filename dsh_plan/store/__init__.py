"""One SQLite file per repo: a mirror of its open issues, the user's overrides, and the last plan."""
