"""Issue drafts in a work tree."""
