"""Actions that draft a document."""

from collections.abc import Sequence

from gsd_tui.model.actions import Action


class SynthesizeRoadmap(Action):
    guidance: str | None = None
    guidance_file: str | None = None
    agent: str | None = None
    language: str | None = None
    tone: str | None = None
    review_only: bool = False
    apply: bool = False
    yes: bool = False
    command: str | None = None
    permit: Sequence[str] = ()


class PlanPhase(Action):
    phase: str | None = None
    guidance: str | None = None
    guidance_file: str | None = None
    agent: str | None = None
    language: str | None = None
    tone: str | None = None
    review_only: bool = False
    apply: bool = False
    yes: bool = False
    command: str | None = None
    permit: Sequence[str] = ()
    gaps: bool = False
    force: bool = False
    acknowledge: bool = False


class DraftDocument(Action):
    kind: str
    phase: str | None = None
    guidance: str | None = None
    guidance_file: str | None = None
    agent: str | None = None
    language: str | None = None
    tone: str | None = None
    review_only: bool = False
    apply: bool = False
    yes: bool = False
    command: str | None = None
    permit: Sequence[str] = ()
    force: bool = False


class DiscussPhase(Action):
    phase: str
    source: str | None = None
    boundary: str | None = None
    decisions: Sequence[str] = ()
    references: Sequence[str] = ()
    insights: Sequence[str] = ()
    ideas: Sequence[str] = ()
    deferred: Sequence[str] = ()
    acknowledge: bool = False
