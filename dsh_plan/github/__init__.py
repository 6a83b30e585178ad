"""GitHub's REST API, read only. Raw JSON stops here."""
