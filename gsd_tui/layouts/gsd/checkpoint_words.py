"""What a summary, a report or a commit says of a person's check. No key holds that, so it is read from prose."""

import re

from gsd_tui.model.patterns import deferred

_SENTENCE_END = deferred(r"\.\s|\n")
_APPROVED = deferred(r"\bapproved\b|\bsigned.off\b|\b(?:human|manual|UAT)\b.{0,40}\bpassed\b", re.IGNORECASE)
_BY_A_PERSON = deferred(r"\b(?:checkpoint|human|UAT\b|signed.off|(?:user|verified and).approved)", re.IGNORECASE)
_RESERVED = deferred(
    r"\bauto\w*.approv|\b(?:not|never|be|once|until|if|type|but|test \d+)\b"
    r"|\b(?:pending|await|need|issue|block(?!ing)|fail|partial|persist|defer|skip|remain|requir|automat)",
    re.IGNORECASE,
)
_WAITS = deferred(
    r"\b(?:awaiting|pending|paused at|waiting for)\W{1,9}(?:\w{1,20}\W{1,9})?(?:human|user|owner|checkpoint)\b"
    r"|\b(?:checkpoint|human.verif\w{1,9})\W{1,20}(?:\w{1,20}\W{1,20}){0,2}(?:pending|awaiting)",
    re.IGNORECASE,
)
_AUTO_APPROVED = deferred(r"[Aa]uto.?approv|AUTO.APPROV")
_CLOSES = deferred(
    r"\bcomplete phase(?: [\d.]{1,9})?(?: execution| [—–-]|$)|\bphase (?:[\d.]{1,9} )?(?:as )?complete\b", re.IGNORECASE
)


def tells_of_approval(text: str) -> bool:
    """In one sentence, and without a reservation."""
    sentences = _SENTENCE_END.split(text) if _APPROVED.search(text) else ()
    return any(_APPROVED.search(one) and _BY_A_PERSON.search(one) and not _RESERVED.search(one) for one in sentences)


def line_of_a_wait(text: str) -> int:
    """0 for none. An executor writes its summary when it reaches the checkpoint, and adds the answer later, if ever."""
    found = _WAITS.search(text)
    return text.count("\n", 0, found.start()) + 1 if found and not tells_of_approval(text) else 0


def tells_of_auto_approval(text: str) -> bool:
    """With `auto_advance`, GSD's executor passes checkpoints by itself and says so in the summary."""
    return bool(_AUTO_APPROVED.search(text))


def closes_a_phase(subject: str) -> bool:
    found = _CLOSES.search(subject)
    return found is not None and not _RESERVED.search(subject, 0, found.end())


def has_more_than_decisions(plan: str) -> bool:
    """At a decision, a person sees nothing of the work."""
    return plan.count('<task type="checkpoint') > plan.count('<task type="checkpoint:decision')
