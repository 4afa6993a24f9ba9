"""The requirements that a line names, such as `LOG-01, LOG-03..05 (YLD-01 is for phase 2)`."""

import re

from gsd_tui.model.patterns import deferred

# An id may go on after its first number: PERF-28-01, DICT-01-A.
REQUIREMENT_ID = re.compile(
    r"\b[A-Z][A-Z0-9]*(?:-[A-Z][A-Z0-9]*){0,4}-\d+[a-z]?(?:-(?:\d+[a-z]?|[A-Z][A-Z0-9]*)){0,6}\b"
    r"|\bREQ(?:-[a-z0-9]+){1,12}\b"
)
# One with no number, such as DOC-CLEANUP, is told from a word only by being a whole entry of the list.
_LISTED_ID = deferred(
    rf"{REQUIREMENT_ID.pattern}|(?:^|(?<=, )|(?<=\[))[A-Z][A-Z0-9]+(?:-[A-Z][A-Z0-9]*){{1,8}}(?= ?(?:[,\]]|$))"
)
_MAX_RANGE = 200
_TO = r" ?(?:\.{2,3}|…|[–—~→]|- |to |through |thru |bis ) ?"
_RANGE = deferred(
    rf"\b([A-Z][A-Z0-9-]{{0,60}}-)(\d{{1,6}})(?:(?:{_TO}|-)\1|(?:\.{{2,3}}|[…–~]| (?:to|through) ))(\d{{1,6}})\b"
)
_SLASHED = deferred(r"\b([A-Z][A-Z0-9-]{0,60}-)(\d{1,6}(?:/\d{1,6})+)\b")
_BRACKETED = deferred(r"\([^()]*\)")
# A dash or a full stop, and then words: the list has ended.
_REMARK = deferred(r"(?: [—–-]|[.;]) (?=[^\W\d][a-z]*\b(?!-))")


def requirement_ids(text: str) -> tuple[str, ...]:
    """With ranges spelled out. An id in a remark is somebody else's, unless the line has no other."""
    text = _SLASHED.sub(_each, _RANGE.sub(_whole_range, text))
    if re.match(r"\W*(?:none|tbd|n/a)\b", text, re.IGNORECASE):
        return ()
    listed = _BRACKETED.sub(lambda part: "" if re.search(r"[a-z]{2}", part[0]) else part[0], text)
    first = _LISTED_ID.search(listed)
    if first and (remark := _REMARK.search(listed, first.end())):
        listed = listed[: remark.start()]
    return tuple(dict.fromkeys(_LISTED_ID.findall(listed if first else text)))


def _whole_range(match: re.Match[str]) -> str:
    prefix, low, high = match[1], int(match[2]), int(match[3])
    if not 0 < high - low <= _MAX_RANGE:
        return match[0]
    return ", ".join(f"{prefix}{number:0{len(match[2])}}" for number in range(low, high + 1))


def _each(match: re.Match[str]) -> str:
    return ", ".join(match[1] + number for number in match[2].split("/"))
