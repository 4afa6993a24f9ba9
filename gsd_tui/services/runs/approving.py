"""The approval of the commands that a run wants to run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.run import Concern, QuestionKind, RunQuestion
from gsd_tui.model.text import one_line, shortened
from gsd_tui.services.consent import Consent, approved_commands
from gsd_tui.services.dialog import Approval, Offer
from gsd_tui.services.runs.run import Run


def approved(run: Run, title: str, offers: Sequence[Offer]) -> Mapping[str, ProjectCommand | None]:
    """By digest, what may run for each offer. Only what the policy has no answer for is asked."""
    policy, resumed = run.record.policy, run.record.state
    fresh = list({o.command.digest: o for o in offers if o.command.digest not in policy.approved}.values())
    if not fresh:
        return policy.approved
    needed = [offer.command for offer in fresh if not offer.optional]
    question = _question(run, title, needed)
    consent = Consent(policy.yes or run.given.yes or question.id in run.record.answers.accepted, run.given.confirm)
    is_covered = consent.yes or all(command.digest in consent.digests for command in needed)
    if foreground := run.audience.dialog:
        if not is_covered:
            run.park(question)
        answers = approved_commands(foreground, Approval(title, fresh), consent)
    else:
        if not is_covered:
            run.ask(question)
        answers = [None if offer.optional else offer.command for offer in fresh]
    given = {offer.command.digest: answer for offer, answer in zip(fresh, answers, strict=True)}
    run.record.policy = replace(policy, approved={**policy.approved, **given})
    run.enter(resumed)
    return run.record.policy.approved


def _question(run: Run, title: str, commands: Sequence[ProjectCommand]) -> RunQuestion:
    concerns = (Concern(f"`{_shown(command)}` needs your approval") for command in commands)
    return RunQuestion(run.task.id, QuestionKind.COMMANDS, title, concerns=tuple(concerns), commands=tuple(commands))


def _shown(command: ProjectCommand) -> str:
    return shortened(one_line(command.text), 80)
