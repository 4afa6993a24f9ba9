"""The documents that `draft KIND` writes: where each lies, what it is made from and what it must hold."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from gsd_tui.layouts.gsd.config import Config
from gsd_tui.model.errors import UsageError

VALIDATION_SECTION = "Validation Architecture"


class Place(Enum):
    PHASE = auto()
    # In the phase if one is named, else at the top.
    EITHER = auto()
    TOP = auto()


class Check(Enum):
    NAMES_REQUIREMENTS = auto()
    QUOTES_A_COMMAND = auto()
    CITES_A_REAL_FILE = auto()


class Switch(NamedTuple):
    key: str
    is_on: Callable[[Config], bool]


class DocumentKind(NamedTuple):
    """`sections` say, by heading, what belongs there. `inputs` are kinds of phase file, or paths in the plan folder."""

    file: str
    place: Place
    title: str
    sections: dict[str, str]
    inputs: tuple[str, ...] = ("PROJECT.md",)
    checks: tuple[Check, ...] = ()
    switch: Switch | None = None


def _map(name: str, title: str, sections: dict[str, str]) -> DocumentKind:
    return DocumentKind(f"codebase/{name}.md", Place.TOP, title, sections, checks=(Check.CITES_A_REAL_FILE,))


CODEBASE_MAPS = {
    "stack": _map(
        "STACK",
        "Stack",
        {
            "Languages and Runtimes": "each one with its version, and the file that pins it",
            "Dependencies": "the libraries that shape the code, and what each is for",
            "Build and Configuration": "how it is built, and where its settings come from",
        },
    ),
    "integrations": _map(
        "INTEGRATIONS",
        "Integrations",
        {
            "Services": "each outside service, and the file that calls it",
            "Storage": "where data is kept",
            "Credentials": "the names of the settings that hold them, never their values",
        },
    ),
    "architecture": _map(
        "ARCHITECTURE",
        "Architecture",
        {
            "Layers": "each layer, its folder and what it may depend on",
            "Data Flow": "the way of one typical request through the code",
            "Entry Points": "the files in which execution starts",
        },
    ),
    "structure": _map(
        "STRUCTURE",
        "Structure",
        {
            "Folders": "each main folder and its purpose",
            "Where New Code Goes": "the place for a feature, a test and a shared helper",
        },
    ),
    "conventions": _map(
        "CONVENTIONS",
        "Conventions",
        {
            "Naming and Style": "the rules, each with a file that shows it, and the tools that hold them",
            "Errors and Logging": "how failures are raised and reported",
        },
    ),
    "testing": _map(
        "TESTING",
        "Testing",
        {
            "Running the Tests": "the commands for all tests and for one",
            "Writing a Test": "where tests lie, what they share, and a file to imitate",
        },
    ),
    "concerns": _map(
        "CONCERNS",
        "Concerns",
        {
            "Debt and Known Bugs": "each with its file and its cost",
            "Fragile Areas": "what breaks easily or has no test, and how to change it safely",
        },
    ),
}
KINDS = {
    "research": DocumentKind(
        "RESEARCH.md",
        Place.PHASE,
        "Research",
        {
            "Summary": "the approach that you recommend, and why",
            "Architectural Responsibility Map": "which part of the system owns each capability of this phase",
            "Architecture Patterns": "the libraries and patterns to use, with their sources",
            "Common Pitfalls": "what tends to go wrong, and how a plan avoids it",
            VALIDATION_SECTION: "the test command in backticks, and the test that will show each requirement",
        },
        ("PROJECT.md", "REQUIREMENTS.md", "CONTEXT"),
        switch=Switch("workflow.research", lambda config: config.workflow.research),
    ),
    "validation": DocumentKind(
        "VALIDATION.md",
        Place.PHASE,
        "Validation",
        {"Test Coverage": "the test command in backticks, and the test that will show each requirement"},
        ("REQUIREMENTS.md", "RESEARCH"),
        (Check.NAMES_REQUIREMENTS, Check.QUOTES_A_COMMAND),
        Switch("workflow.nyquist_validation", lambda config: config.workflow.nyquist_validation),
    ),
    "patterns": DocumentKind(
        "PATTERNS.md",
        Place.PHASE,
        "Patterns",
        {
            "File Classification": "each file that the phase touches: its role, its data flow and the nearest file "
            "that exists, in backticks",
            "Pattern Assignments": "for each file, the excerpt to imitate",
        },
        ("CONTEXT", "RESEARCH"),
        (Check.CITES_A_REAL_FILE,),
        Switch("workflow.pattern_mapper", lambda config: config.workflow.pattern_mapper),
    ),
    "learnings": DocumentKind(
        "LEARNINGS.md",
        Place.EITHER,
        "Learnings",
        {
            "Decisions": "what was chosen, and how it turned out",
            "Lessons": "what to do differently next time",
            "Patterns": "what worked well enough to repeat",
            "Surprises": "what nobody expected",
        },
        ("STATE.md", "SUMMARY", "VERIFICATION", "UAT"),
    ),
    "methodology": DocumentKind(
        "METHODOLOGY.md",
        Place.TOP,
        "Methodology",
        {
            "Lenses": "each way of looking at a problem that this project reuses, and what it brings out",
            "When to Apply Them": "the signs that call for each",
        },
        ("PROJECT.md", "LEARNINGS.md"),
    ),
    **CODEBASE_MAPS,
    "api-surface": DocumentKind(
        "intel/API-SURFACE.md",
        Place.TOP,
        "API Surface",
        {"Symbols": "each public symbol with its signature, and its file in backticks"},
        checks=(Check.CITES_A_REAL_FILE,),
        switch=Switch("intel.enabled", lambda config: config.intel.enabled),
    ),
}


def kinds_named(spelling: str) -> list[DocumentKind]:
    """`codebase` stands for all of its maps."""
    name = spelling.strip().lower().removesuffix(".md").rpartition("/")[2].replace("_", "-").replace(" ", "-")
    if name == "codebase":
        return list(CODEBASE_MAPS.values())
    if name not in KINDS:
        raise UsageError(
            f"there is no kind of document named {spelling}", f"The kinds are: {', '.join(KINDS)}, codebase."
        )
    return [KINDS[name]]
