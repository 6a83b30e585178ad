"""Notifications. They only observe: nothing waits for one, and a failure is only logged."""

from dsh_plan.notify.sending import notify

__all__ = ["notify"]
