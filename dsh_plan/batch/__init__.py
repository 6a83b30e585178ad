"""From a requirements file to plans, and from plans to merged work."""
