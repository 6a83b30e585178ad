"""Text, with no knowledge of blocks or plans: Markdown, references, prose, globs and wording."""
