"""The rules and answers under which a run goes on, whichever process advances it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gsd_tui.model.command import ProjectCommand


@dataclass(frozen=True)
class Policy:
    """With neither `agent` nor `command`, the owner does the work by hand.

    `unattended` chooses the rules for an owner who is away: an ordinary unlisted file lands and is marked for review,
    the owner may go on editing, a conflict goes back to the implementer once, and a repeated failure is not retried.
    """

    unattended: bool = False
    agent: str | None = None
    command: str | None = None
    model: str | None = None
    effort: str | None = None
    # GSD's `model_profile`, which suggests a model where none is named.
    profile: str = ""
    permit: tuple[str, ...] = ()
    # The seconds for which a rate limit or a server error is waited out.
    patience: float = 0
    retries: int = 0
    review: bool = False
    commit: bool = False
    suite: bool = True
    only: str = "none"
    # Commands that stand in for the task's own.
    test: tuple[str, ...] = ()
    # Approves every command that is not optional.
    yes: bool = False
    # By the digest of each offer, what may run for it. None stands for one that was left out.
    approved: Mapping[str, ProjectCommand | None] = field(default_factory=dict)
    # By a checkpoint's name or a precondition's text, what the owner answered beforehand.
    answers: Mapping[str, str] = field(default_factory=dict)
    acknowledged: tuple[str, ...] = ()
    # It is in the foreground now, with the answers that it was given for the background.
    was_unattended: bool = False

    @property
    def has_implementer(self) -> bool:
        return bool(self.agent or self.command)

    @property
    def approved_digests(self) -> list[str]:
        return [digest for digest, command in self.approved.items() if command]

    def with_implementer_of(self, other: "Policy") -> "Policy":
        who = replace(self, agent=other.agent, command=other.command)
        return replace(who, model=other.model, effort=other.effort, permit=other.permit, patience=other.patience)

    def with_answers_of(self, earlier: "Policy") -> "Policy":
        """The answers for a background run hold wherever it goes on, for as long as its work is an implementer's."""
        if self.unattended or not (earlier.has_implementer and (earlier.unattended or earlier.was_unattended)):
            return self
        approved = {digest: command for digest, command in earlier.approved.items() if command}
        return replace(
            self,
            was_unattended=True,
            review=earlier.review,
            commit=self.commit or earlier.commit,
            suite=self.suite and earlier.suite,
            approved={**approved, **self.approved},
            answers=earlier.answers,
        )
