"""Why a verification does not let a phase count as done, in words that follow the phase's name."""

from gsd_tui.model.phase import Verdict

NOT_PASSED = {
    Verdict.MISSING: "has no verification",
    Verdict.UNKNOWN: "has a verification with no verdict",
    Verdict.STALE: "has changed since it was verified",
    Verdict.GAPS_FOUND: "has gaps in its verification",
    Verdict.HUMAN_NEEDED: "has a verification that needs a person",
}
