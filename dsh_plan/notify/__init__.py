"""Notifications. They only observe: nothing waits for one, and a failure is only logged."""
