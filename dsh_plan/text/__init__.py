"""Text, with no knowledge of blocks or plans: Markdown, references, globs and wording."""
