"""Tools that try to break the hand-written parsers. They run by hand, not in CI."""
