"""The dates that planning files give themselves, and which of two records is the newer."""

from collections.abc import Iterable
from datetime import UTC, datetime, time, timedelta

from gsd_tui.model.patterns import deferred

_MOMENT = deferred(r"(\d{4})[-/.](\d\d)[-/.](\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(Z|[+-]\d\d:?\d\d)?)?")
# One command writes several files, and a model takes its time between them.
ONE_SITTING = timedelta(hours=1)
# A checkout writes its files within this many seconds of each other, so nearer mtimes tell nothing.
CHECKOUT_SECONDS = 2


def moment_in(text: str) -> datetime | None:
    """The first date in the text. One without a time is at midnight, and one without a zone in UTC."""
    found = _MOMENT.search(text)
    if found is None:
        return None
    year, month, day, clock, zone = found.groups()
    try:
        return datetime.fromisoformat(f"{year}-{month}-{day}T{clock or '00:00'}{zone or 'Z'}").astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def newest(moments: Iterable[datetime | None]) -> datetime | None:
    return max(filter(None, moments), default=None)


def is_newer(record: datetime | None, than: datetime | None) -> bool:
    """Only where both have dates, and beyond doubt: midnight stands for any time of its day."""
    if record is None or than is None:
        return False
    return record - than >= (timedelta(days=1) if than.time() == time() else ONE_SITTING)
