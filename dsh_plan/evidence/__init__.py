"""What is read from an issue: its prose, its labels and its files."""
