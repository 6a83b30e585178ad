"""Notifications. They only observe: nothing waits for one, and a failure is only logged."""

from dsh_plan.notify.message import TRIGGERS, Event
from dsh_plan.notify.sending import Delivery, notify, send

__all__ = ["TRIGGERS", "Delivery", "Event", "notify", "send"]
