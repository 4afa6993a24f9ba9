"""What a verification found, and the verdict that follows from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from gsd_tui.model.phase import Verdict

_WORD = re.compile(r"[^\W_]+")
_FILLERS = {"a", "an", "the", "is", "are", "be", "it", "its", "of", "and", "that", "now"}
# A sentence that has one of these more, or one less, says something else.
_DECISIVE = re.compile(r"\d+|no|not|never|none|nothing|cannot|without|only|unless|nicht|nie|kein\w*|ohne|nur")
_SHARED_WORDS = 0.8
# A paraphrase shares half of a truth's words, and enough of them to rule out chance.
_PARAPHRASE = 0.5
_FEWEST_SHARED = 5


class Result(Enum):
    HOLDS = auto()
    FAILED = auto()
    # Nothing speaks against it, and only a person can settle it.
    OPEN = auto()
    OVERRIDDEN = auto()
    # An artifact or link in prose, which names nothing to look for.
    UNCHECKED = auto()


class Subject(Enum):
    TRUTH = auto()
    ARTIFACT = auto()
    LINK = auto()
    COMMAND = auto()
    # Something that a summary names a test for, and that is none of the truths.
    DELIVERABLE = auto()
    # What else a person has to look at.
    QUESTION = auto()


class Check(NamedTuple):
    """`claim` is what must be so, and `source` the plan or file that says it. `path` is the code that it is about."""

    subject: Subject
    claim: str
    source: str
    result: Result = Result.OPEN
    evidence: str = ""
    path: str = ""
    expected: str = ""

    def found(self, result: Result, evidence: str) -> "Check":
        return self._replace(result=result, evidence=evidence)


@dataclass(frozen=True, slots=True)
class Assessment:
    """`covered` are the files that it is about, and `digest` their fingerprint when they were looked at."""

    checks: tuple[Check, ...]
    attestation: str
    covered: tuple[str, ...]
    digest: str

    def about(self, subject: Subject) -> list[Check]:
        return [check for check in self.checks if check.subject is subject]

    def ending(self, result: Result) -> list[Check]:
        return [check for check in self.checks if check.result is result]

    @property
    def gaps(self) -> list[Check]:
        """The causes. A truth that fails along with its plan's artifact, link or command is no second gap."""
        failed = self.ending(Result.FAILED)
        explained = {check.source for check in failed if check.subject is not Subject.TRUTH}
        return [
            check
            for check in failed
            if check.subject is not Subject.TRUTH or check.path or check.source not in explained
        ]

    @property
    def score(self) -> str:
        truths = self.about(Subject.TRUTH)
        return f"{sum(truth.result in (Result.HOLDS, Result.OVERRIDDEN) for truth in truths)}/{len(truths)}"

    @property
    def verdict(self) -> Verdict:
        if self.ending(Result.FAILED):
            return Verdict.GAPS_FOUND
        return Verdict.HUMAN_NEEDED if self.ending(Result.OPEN) else Verdict.PASSED


def restates(sentence: str, truth: str) -> bool:
    """Whether the sentence holds four in five of the truth's words, with the same negations and numbers."""
    said, meant = _terms(sentence), _terms(truth)
    if not meant or any(map(_DECISIVE.fullmatch, said ^ meant)):
        return False
    return len(said & meant) >= _SHARED_WORDS * len(meant)


def truths_meant(description: str, truths: Sequence[str]) -> list[str]:
    """Those that a summary's own wording is about: each that it holds word for word, or else the one that fits best."""
    said = _terms(description)
    if whole := [truth for truth in truths if restates(description, truth) and _terms(truth) <= said]:
        return whole
    fits = {truth: len(said & _terms(truth)) / len(_terms(truth)) for truth in truths if _terms(truth)}
    best = [truth for truth, fit in fits.items() if fit == max(fits.values())]
    return best if len(best) == 1 and (restates(description, best[0]) or _paraphrases(said, _terms(best[0]))) else []


def _paraphrases(said: set[str], meant: set[str]) -> bool:
    numbers = [set(filter(str.isdecimal, terms)) for terms in (said, meant)]
    negates = [any(_DECISIVE.fullmatch(term) and not term.isdecimal() for term in terms) for terms in (said, meant)]
    contradicts = (all(numbers) and numbers[0].isdisjoint(numbers[1])) or negates[0] != negates[1]
    return not contradicts and len(said & meant) >= max(_FEWEST_SHARED, _PARAPHRASE * len(meant))


def _terms(text: str) -> set[str]:
    words = _WORD.findall(re.sub(r"n['’]t\b", " not", text.casefold()))
    return {word.removesuffix("s") if len(word) > 3 and word != "unless" else word for word in words} - _FILLERS
