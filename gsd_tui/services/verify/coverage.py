"""Truths for which a SUMMARY's `coverage` names a test. Its word that the test passed is not taken: we run it."""

from collections.abc import Collection, Sequence

from gsd_tui.layouts.verification_format import Promises
from gsd_tui.model.assessment import Check, Result, truths_meant
from gsd_tui.model.text import one_line, shortened
from gsd_tui.model.work import Coverage
from gsd_tui.runners.evidence import cleaned
from gsd_tui.runners.evidence.behaviour import exercises_code, scripts_run
from gsd_tui.services.checks import Checked
from gsd_tui.services.proof.named_tests import Results


class NamedEvidence:
    def __init__(self, plans: Sequence[Promises], truths: Sequence[Check]) -> None:
        """A truth that is no plan's own, such as the roadmap's, may be covered by any of them."""
        self._entries: dict[tuple[str, str], list[tuple[Promises, Coverage]]] = {}
        ids = {plan.task.id for plan in plans}
        for plan in plans:
            open_to_it = [truth for truth in truths if truth.source == plan.task.id or truth.source not in ids]
            for entry in plan.summary.coverage:
                meant = truths_meant(entry.description, [truth.claim for truth in open_to_it])
                for truth in (truth for truth in open_to_it if truth.claim in meant):
                    self._entries.setdefault((truth.source, truth.claim), []).append((plan, entry))

    @property
    def references(self) -> list[str]:
        entries = (entry for found in self._entries.values() for _, entry in found)
        return [test for entry in entries if not entry.needs_judgment for test in entry.tests]

    def judged(self, truths: Sequence[Check], runs: Collection[Checked]) -> list[Check]:
        """`truths` come with what the plans' own commands show."""
        results = Results(runs)
        passed = [run.command.text for run in runs if run.passed and exercises_code(run.command.text)]
        # A whole command or a script may be named in place of a test.
        whole = {*passed, *(script.removeprefix("./") for text in passed for script in scripts_run(text))}
        return [truth if truth.result is Result.FAILED else self._judged(truth, results, whole) for truth in truths]

    def _judged(self, truth: Check, results: Results, whole: Collection[str]) -> Check:
        findings = []
        for plan, entry in self._entries.get((truth.source, truth.claim), ()):
            named = f"named by {plan.summary.author}"
            if entry.description != truth.claim:
                named += f' for "{shortened(one_line(entry.description), 120)}"'
            unseen = [test for test in entry.tests if not (results.passed(test) or cleaned(test) in whole)]
            if entry.needs_judgment:
                findings.append((Result.OPEN, f"{plan.summary.author} asks for a person: {entry.needs_judgment}"))
            elif failed := list(filter(results.failed, entry.tests)):
                return truth.found(Result.FAILED, f"{_listed(failed)} failed here, {named}")
            elif unseen:
                findings.append((Result.OPEN, f"{_listed(unseen)} was not seen to run and pass here, {named}"))
            elif entry.tests:
                findings.append((Result.HOLDS, f"{_listed(entry.tests)} ran and passed here, {named}"))
        doubts = [finding for finding in findings if finding[0] is Result.OPEN]
        if not findings or (doubts and truth.result is Result.HOLDS):
            return truth
        return truth.found(*(doubts or findings)[0])


def _listed(tests: Sequence[str]) -> str:
    return f"`{shortened(one_line(tests[0]), 160)}`" + f" and {len(tests) - 1} more" * (len(tests) > 1)
