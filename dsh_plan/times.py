"""Times as GitHub writes them, such as `2026-10-22T05:00:00Z`, and as seconds."""

from __future__ import annotations

from datetime import datetime, timezone

MINUTE, HOUR, DAY = 60, 3600, 86400
_EPOCH = datetime(1970, 1, 1)


def to_iso(seconds: float) -> str:
    return datetime.fromtimestamp(int(seconds), timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def to_seconds(time: str) -> float:
    """A time that cannot be read counts as long ago."""
    try:
        return (datetime.fromisoformat(time[:19]) - _EPOCH).total_seconds()
    except (ValueError, TypeError):
        return 0.0
