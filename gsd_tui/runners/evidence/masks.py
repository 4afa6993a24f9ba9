"""A command that says by itself that its exit status is not the answer.

Any subtler way of always passing needs no rule: such a command passes in the control too, and so proves nothing.
"""

import re

from gsd_tui.runners.evidence import roles
from gsd_tui.runners.evidence.syntax import parse
from gsd_tui.runners.evidence.tokens import Unparsable, tokens

_EXPECTATION = re.compile(r"(?i)\b(?:must|should|expect\w*)\b.{0,30}?\b(?:\d+|zero|empty|no|nothing)\b")


def masks_status(command: str) -> str | None:
    """Why the exit status is no evidence, or None if it may be."""
    try:
        statements = parse(command)
    except Unparsable:
        return None
    words = list(tokens(command))
    if any(word.kind == "comment" and _EXPECTATION.search(word.text) for word in words):
        return "a comment says what the output should be, and nothing checks it"
    simple = [inner for statement in statements for inner in statement.commands()]
    if {inner.program for inner in simple} - {"cd"} in ({"echo"}, {"printf"}) and ">" not in command:
        return "it only prints, and checks nothing"
    if len(statements) == 1 and not any(map(roles.leaves, simple)):
        last = statements[0].pipelines[-1]
        if last.operator == "||" and last.stages[-1].program in roles.PRINTERS:
            return f"`|| {last.stages[-1].program}` turns a failure into a success"
    return None
