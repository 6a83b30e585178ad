"""Issue drafts in a work tree: writing, reading and publishing them."""
