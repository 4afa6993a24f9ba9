"""How GSD's files spell a moment: a timestamp is in UTC, and a day is the local one."""

from datetime import UTC, datetime


def timestamp(now: datetime, precision: str = "milliseconds") -> str:
    return now.astimezone(UTC).isoformat(timespec=precision).replace("+00:00", "Z")


def day(now: datetime) -> str:
    return now.astimezone().date().isoformat()
