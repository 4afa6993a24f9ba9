"""The tests that a SUMMARY's `coverage` or a truth itself names. Their word that one passed is not taken: we run it.

GSD's executor writes an entry for each thing that it delivered, in its own words, so many entries are about no single
truth. Their tests run too, and are reported by themselves.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from gsd_tui.layouts.verification_format import Promises
from gsd_tui.model.assessment import Check, Result, Subject, truths_meant
from gsd_tui.model.text import one_line, shortened
from gsd_tui.model.work import Coverage
from gsd_tui.runners.specs import is_spec
from gsd_tui.services.checks import Checked
from gsd_tui.services.proof.named_tests import Results, tests_named

_PROVEN_BY = re.compile(
    r"(?i)\b(not |never |no longer )?(?:prove[nd]|asserted|verified|guarded|covered|tested|pinned|enforced)"
    r"(?: \w+){0,5}? (?:by|in) (`[^`]+`|\S*[\w\]])"
)


class _Naming(NamedTuple):
    """`source` is the plan that it belongs to."""

    source: str
    author: str
    entry: Coverage


class NamedEvidence:
    def __init__(self, plans: Sequence[Promises], truths: Sequence[Check]) -> None:
        """A truth that is no plan's own, such as the roadmap's, may be covered by any of them."""
        self._for_truth = {(truth.source, truth.claim): list(_named_in(truth)) for truth in truths}
        self._for_no_truth: list[_Naming] = []
        ids = {plan.task.id for plan in plans}
        for plan in plans:
            open_to_it = [truth for truth in truths if truth.source == plan.task.id or truth.source not in ids]
            for entry in plan.summary.coverage:
                naming = _Naming(plan.task.id, plan.summary.author, entry)
                meant = truths_meant(entry.description, [truth.claim for truth in open_to_it])
                for truth in (truth for truth in open_to_it if truth.claim in meant):
                    self._for_truth[truth.source, truth.claim].append(naming)
                if not meant and entry.tests and not entry.needs_judgment:
                    self._for_no_truth.append(naming)

    @property
    def references(self) -> list[str]:
        namings = [*(naming for found in self._for_truth.values() for naming in found), *self._for_no_truth]
        return [test for _, _, entry in namings if not entry.needs_judgment for test in entry.tests]

    def judged(self, truths: Sequence[Check], runs: Collection[Checked]) -> list[Check]:
        """`truths` come with what the plans' own commands show."""
        results = Results(runs)
        return [truth if truth.result is Result.FAILED else self._judged(truth, results) for truth in truths]

    def deliverables(self, runs: Collection[Checked]) -> Iterator[Check]:
        """These are no must-haves: a red test is a doubt, and one that did not run is only reported."""
        results = Results(runs)
        milder = {Result.FAILED: Result.OPEN, Result.OPEN: Result.UNCHECKED}
        for source, author, entry in self._for_no_truth:
            result, evidence = _finding(entry.tests, results, f"named by {author}")
            yield Check(Subject.DELIVERABLE, one_line(entry.description), source, milder.get(result, result), evidence)

    def _judged(self, truth: Check, results: Results) -> Check:
        findings = []
        for _, author, entry in self._for_truth[truth.source, truth.claim]:
            named = f"named by {author}"
            if entry.description != truth.claim:
                named += f' for "{shortened(one_line(entry.description), 120)}"'
            if entry.needs_judgment:
                findings.append((Result.OPEN, f"{author} asks for a person: {entry.needs_judgment}"))
            elif entry.tests:
                findings.append(_finding(entry.tests, results, named))
        if failures := [finding for finding in findings if finding[0] is Result.FAILED]:
            return truth.found(*failures[0])
        doubts = [finding for finding in findings if finding[0] is Result.OPEN]
        if not findings or (doubts and truth.result is Result.HOLDS):
            return truth
        return truth.found(*(doubts or findings)[0])


def _named_in(truth: Check) -> Iterator[_Naming]:
    """As in "Totals round to cents, proven by tests/test_money.py". To mention a spec is not to name it as proof."""
    cited = (test.strip("`") for negation, test in _PROVEN_BY.findall(truth.claim) if not negation)
    if tests := tuple(test for test in cited if is_spec(tests_named(test)[0].path)):
        yield _Naming(truth.source, "the truth itself", Coverage(truth.claim, tests))


def _finding(tests: Sequence[str], results: Results, named: str) -> tuple[Result, str]:
    if failed := list(filter(results.failed, tests)):
        return Result.FAILED, f"{_listed(failed)} failed here, {named}"
    if unseen := [test for test in tests if not (results.passed(test) or results.passed_as_command(test))]:
        return Result.OPEN, f"{_listed(unseen)} was not seen to run and pass here, {named}"
    return Result.HOLDS, f"{_listed(tests)} ran and passed here, {named}"


def _listed(tests: Sequence[str]) -> str:
    return f"`{shortened(one_line(tests[0]), 160)}`" + f" and {len(tests) - 1} more" * (len(tests) > 1)
