"""Dependencies as people state them in English, Japanese and Chinese.

`sentences` turns a line into sentences in which each list of references is one symbol. `grammar` matches the words
around each symbol against the rules of `english`, `japanese` and `chinese`. `reader` adds what the layout says:
headings, labels, lists and tables.
"""

from dsh_plan.evidence.prose.reader import may_name_issue, may_state_waiting, read_statements

__all__ = ["may_name_issue", "may_state_waiting", "read_statements"]
