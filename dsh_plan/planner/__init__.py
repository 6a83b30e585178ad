"""The planner: a pure function from a backlog, the user's overrides and settings to a plan. See `build`."""

# Raise this with any change that could give another plan, or other rows, for the same input. Stored plans are rebuilt.
PLANNER_VERSION = 6
# The same for what `reading` takes from a text. Stored texts are then read again.
READER_VERSION = 4
