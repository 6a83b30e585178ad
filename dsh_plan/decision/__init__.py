"""The decision model.

`judging` runs a sync's questions: `pending` says which are open, `client` asks them, and `cache` keeps the answers,
which it later gives to the planner as judgments. `providers` says who may be asked, and `state` what they are shown.
"""
