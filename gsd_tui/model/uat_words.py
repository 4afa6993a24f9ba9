"""How a UAT result is shown: a glyph and a word, as for every other state."""

from gsd_tui.model.uat import Outcome, UatTest
from gsd_tui.model.words import Look

OUTCOME_LOOKS = {
    Outcome.PASS: Look("✓", "pass", "good"),
    Outcome.ISSUE: Look("✗", "issue", "bad"),
    Outcome.SKIPPED: Look("–", "skipped"),
    Outcome.BLOCKED: Look("⊘", "blocked", "warn"),
    Outcome.PENDING: Look("○", "pending"),
    Outcome.UNKNOWN: Look("?", "unknown", "warn"),
}


def look_of(test: UatTest) -> Look:
    return Look("↻", "retest", "active") if test.wants_retest else OUTCOME_LOOKS[test.outcome]
