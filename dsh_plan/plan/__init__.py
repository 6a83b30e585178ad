"""A plan as data, the answers that are drawn from it, and the words for both."""
