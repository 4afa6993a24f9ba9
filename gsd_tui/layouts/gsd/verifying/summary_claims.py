"""What a plan's SUMMARY adds to a verification: the tests named for its truths, and what its run proved."""

import re
from typing import Any

from gsd_tui.layouts.verification_format import SummaryClaims
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import Frontmatter, flattened, frontmatter
from gsd_tui.model.proof import ProofVerdict
from gsd_tui.model.work import Coverage

_IMPLEMENTER = re.compile(r"^Implemented by: (.{1,80}?)\.(?: |$)", re.MULTILINE)


def summary_claims(path: str, text: str) -> SummaryClaims:
    keys = frontmatter(Document(text))
    name, verdict = path.rpartition("/")[2], keys.text("proof")
    implementer = _IMPLEMENTER.search(text)
    entries = (_coverage(entry, is_proven=verdict == ProofVerdict.PROVEN) for entry in keys.entries("coverage"))
    numbers = [int(number) - 1 for number in keys.texts("proven_tasks") if number.isdecimal()]
    return SummaryClaims(
        author=f"the implementer ({implementer[1]}) in {name}" if implementer else f"the author of {name}",
        coverage=tuple(entry for entry in entries if entry.description),
        proven_parts=frozenset(numbers) if verdict else None,
    )


def _coverage(entry: Any, *, is_proven: bool) -> Coverage:
    keys = Frontmatter(entry if isinstance(entry, dict) else {})
    checks = [check for check in keys.entries("verification") if isinstance(check, dict)]
    # Our own summary also asks for a person where its run did not get to see a test. Running that test settles it.
    was_unseen = is_proven and any(flattened(check.get("status", "")) == "unknown" for check in checks)
    wants_person = keys.text("human_judgment").lower() == "true" and not was_unseen
    return Coverage(
        description=keys.text("description"),
        tests=tuple(filter(None, keys.texts("verification", "ref"))),
        needs_judgment=(keys.text("rationale") or "no reason given") if wants_person else "",
    )
