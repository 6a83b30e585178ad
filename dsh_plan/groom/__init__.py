"""What could be closed or put right, with the evidence. Nothing here writes to GitHub."""
