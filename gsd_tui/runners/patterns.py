"""Searching with a project's own regular expression, which may be one that never ends."""

import json
import subprocess
import sys

TIME_LIMIT_SECONDS = 2
# `re` cannot be interrupted from a thread. The child ends itself, so it stops even if we are killed first.
_SEARCH = """
import faulthandler, json, re, sys
pattern, text, seconds = json.load(sys.stdin)
faulthandler.dump_traceback_later(seconds, exit=True)
try:
    match = re.search(pattern, text, re.MULTILINE)
except (re.error, OverflowError, RecursionError):
    print("invalid")
else:
    print(match.start() if match else -1)
"""


class UnusablePattern(Exception):
    """Its text says why, in words that follow the pattern."""


def first_match(pattern: str, text: str) -> int | None:
    """The offset of the first match."""
    command = [sys.executable, "-I", "-S", "-c", _SEARCH]
    request = json.dumps([pattern, text, TIME_LIMIT_SECONDS])
    answer = subprocess.run(
        command, input=request, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if answer.returncode:
        raise UnusablePattern(f"takes over {TIME_LIMIT_SECONDS} s to match")
    if answer.stdout.strip() == "invalid":
        raise UnusablePattern("is not a regular expression that Python reads")
    offset = int(answer.stdout)
    return None if offset < 0 else offset
