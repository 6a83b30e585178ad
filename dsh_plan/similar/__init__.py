"""Which open issues are like a text: the measure, the index and the search."""
