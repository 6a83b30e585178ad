"""The decision model: who may be asked, what is sent, and the System One protocol."""
