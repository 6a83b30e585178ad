"""The planner: a pure function from a backlog, the user's overrides and settings to a plan. See `build`."""

# Raise this with any change that could give another plan for the same input. Stored plans are then rebuilt.
PLANNER_VERSION = 2
# The same for what `reading` takes from a text. Stored texts are then read again.
READER_VERSION = 1
