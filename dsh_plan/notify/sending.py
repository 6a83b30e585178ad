"""From events to a notification: the switches, the channel, the interval, and the log."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dsh_plan.errors import DshPlanError, SettingsError
from dsh_plan.notify import detached
from dsh_plan.notify.channels import choose_channel, prepare, ring
from dsh_plan.notify.log import log_path, without_secrets, write_log
from dsh_plan.notify.message import TRIGGERS, Event, compose, one_line
from dsh_plan.notify.options import read_notify_settings
from dsh_plan.text.wording import listed

_BUSY_SECONDS = 1.0

_MOST_LOGGED = 400


@dataclass(frozen=True, slots=True)
class Delivery:
    """What became of a message. `detail` is the channel if it was `sent`, and otherwise the cause, as a sentence."""

    outcome: Literal["sent", "off", "too soon", "bad settings", "failed"]
    detail: str

    @property
    def worth_retrying(self) -> bool:
        return self.outcome in ("too soon", "bad settings")


def notify(trigger: str, title: str, body: str, *, subagent: bool = False) -> None:
    """Tell the user, as the settings now allow. It never raises, and never waits for the notifier."""
    send([Event(trigger, title, body)], subagent=subagent)


def send(events: Sequence[Event], subject: str = "", *, subagent: bool = False, trial: bool = False) -> Delivery:
    """Those of the events that are switched on, as one message. A `trial` waits for it, and ignores the interval."""
    try:
        return _send(events, subject, subagent, trial)
    except SettingsError as error:
        delivery = Delivery("bad settings", str(error))
    except DshPlanError as error:
        delivery = Delivery("failed", str(error))
    except Exception as error:
        delivery = Delivery("failed", f"{type(error).__name__}: {error}.")
    return _logged(delivery, events, subject)


def obstacle() -> str | None:
    """Why notifications that are switched on could not be sent now, as far as that shows without sending one."""
    try:
        options = read_notify_settings()
        if options.enabled and options.channel != "none":
            prepare(choose_channel(options), options, compose([], "", options.app_name, False))
    except DshPlanError as error:
        return str(error)
    return None


def _send(events: Sequence[Event], subject: str, subagent: bool, trial: bool) -> Delivery:
    if unknown := [event.trigger for event in events if event.trigger not in TRIGGERS]:
        raise DshPlanError(f"{unknown[0]} is not a trigger.", f"Use {listed(list(TRIGGERS), 'or')}.")
    options, wanted = read_notify_settings(), []
    off = Delivery("off", "There is no event.")
    for event in events:
        if switch := options.switch_against(event.trigger, subagent):
            off = Delivery("off", f"{switch}.")
            if options.verbose:
                _logged(off, [event], subject)
        else:
            wanted.append(event)
    if not wanted:
        return off

    channel, log = choose_channel(options), log_path()
    call = prepare(channel, options, compose(wanted, subject, options.app_name, options.sound))
    if not trial and not take_turn(log.parent, options.min_interval_ms):
        cause = f"Another went out less than notify.minIntervalMs ({options.min_interval_ms}) before."
        return _logged(Delivery("too soon", cause), wanted, subject)
    if call is None:
        failure = None if ring() else "The terminal did not take the bell."
    elif trial:
        failure = detached.run(call)
    else:
        detached.dispatch(call, log, _label(wanted, subject), options.verbose)
        return Delivery("sent", channel)
    if failure:
        return _logged(Delivery("failed", failure), wanted, subject)
    if options.verbose:
        write_log(log, f"sent: {_label(wanted, subject)}")
    return Delivery("sent", channel)


def _logged(delivery: Delivery, events: Sequence[Event], subject: str) -> Delivery:
    # Even finding the log can fail, where there is no home folder.
    with suppress(Exception):
        for event in events:
            write_log(log_path(), f"{delivery.outcome}: {delivery.detail} {_label([event], subject)}")
    return delivery


def _label(events: Sequence[Event], subject: str) -> str:
    told = (f"[{event.trigger}] {' | '.join(filter(None, [subject, event.title, event.body]))}" for event in events)
    return " ".join(one_line(without_secrets(words), _MOST_LOGGED) for words in told)


def take_turn(folder: Path, interval_ms: int) -> bool:
    """Whether a message may go now. Of many callers at once, one gets the turn."""
    # Slow to import, and an event that is switched off needs no lock.
    from filelock import FileLock, Timeout

    path = folder / "notify.last"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "notify.lock", timeout=_BUSY_SECONDS, mode=0o600):
            now = time.time()
            # A time in the future is that of a clock which has since been put back.
            with suppress(FileNotFoundError, ValueError):
                if 0 <= (now - float(path.read_bytes())) * 1000 < interval_ms:
                    return False
            path.write_text(str(now), "ascii")
    except OSError as error:
        # Whoever holds the lock is sending. For any other fault, a message too many is better than none.
        return not interval_ms or not isinstance(error, Timeout)
    return True
