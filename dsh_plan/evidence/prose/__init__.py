"""Dependencies as people state them in English, Japanese and Chinese.

`sentences` turns a line into sentences in which each list of references is one symbol. `grammar` matches the words
around each symbol against the rules of `english`, `japanese` and `chinese`. `reader` adds what the layout says:
headings, labels, lists and tables.
"""

from dsh_plan.evidence.prose.reader import read_statements

__all__ = ["read_statements"]
