"""Putting the sheet to the user one question at a time, or taking a script's word for it."""

from collections.abc import Iterator
from dataclasses import replace

from gsd_tui.model.actions import ASK, Remedy, Retry
from gsd_tui.model.actions.unattended import RunPhase
from gsd_tui.model.errors import Cancelled, UsageError
from gsd_tui.model.run import QuestionKind
from gsd_tui.model.sheet import OTHER_PERMISSIONS, USUAL_PERMISSIONS, Sheet, SheetCommand, SheetQuestion
from gsd_tui.services.consent import Consent, approved_commands, confirm_marker
from gsd_tui.services.dialog import NO, Approval, Dialog, Hint, Offer, Option, Prompt, Question
from gsd_tui.services.gates import put_anti_patterns
from gsd_tui.services.implementers import default_model_and_effort, remembered_offer
from gsd_tui.store.settings import load_settings


def answered(dialog: Dialog, sheet: Sheet, action: RunPhase) -> Sheet:
    """`--yes` approves commands. It grants no permission and answers no checkpoint."""
    asks = dialog.attended and not action.yes
    if not (action.agent or action.command or (asks and (sheet.agent or sheet.command))):
        names = ", ".join(agent.name for agent in sheet.agents) or "none"
        remedy = Remedy("name an agent", Retry(agent=ASK))
        raise UsageError("a run needs an agent or a command to do the work", f"Installed agents: {names}.", remedy)
    if not asks:
        sheet = replace(sheet, permit=tuple(dict.fromkeys([*action.permit, *load_settings().agent_permissions])))
    dialog.emit(Hint("\n".join(_described(sheet)), sheet.remedies))
    if not action.acknowledge:
        put_anti_patterns(dialog, sheet.anti_patterns)
    if asks:
        return _approved_by_user(
            dialog, replace(sheet, questions=tuple(_put(dialog, each) for each in sheet.questions))
        )
    return _approved_beforehand(dialog, sheet, Consent(action.yes, action.confirm))


def _described(sheet: Sheet) -> Iterator[str]:
    yield sheet.title
    for task in sheet.tasks:
        yield f"  {task.id}  {task.title}" + (f" (after {', '.join(task.after)})" if task.after else "")
    yield from (f"  {task}  is under way already" for task in sheet.under_way)
    yield from (f"  {task}  is left out: {reason}" for task, reason in sheet.left_out)
    if agent := next((agent for agent in sheet.agents if agent.name == sheet.agent), None):
        offer = remembered_offer(agent)
        model, effort = default_model_and_effort(agent, offer, sheet.profile) if offer else (agent.model, agent.effort)
        unknown = f"as the profile {sheet.profile} suggests" if sheet.profile and not offer else "its own"
        efforts = f", effort: {sheet.effort or effort}" if sheet.effort or effort else ""
        yield f"Agent: {agent.title}, model: {sheet.model or model or unknown}{efforts}"
        granted = [(USUAL_PERMISSIONS | OTHER_PERMISSIONS).get(kind, kind) for kind in sheet.permit]
        yield (
            f"Unasked, it may {', '.join(granted)}. Any other request waits for you."
            if granted
            else ("It is granted nothing, so each of its requests waits for you.")
        )
    limits = [f"{sheet.jobs} at once", f"{sheet.retries} {'retry' if sheet.retries == 1 else 'retries'}"]
    limits += [f"${sheet.max_cost:g} as the agent reports it"] if sheet.max_cost else []
    limits += [f"{sheet.max_minutes:g} min"] if sheet.max_minutes else []
    yield f"At most {', '.join(limits)}."
    landing = "waits for your review" if sheet.review else "lands when it has passed"
    yield f"Each task {landing}, and is {'committed by itself' if sheet.commit else 'left uncommitted'}."
    yield from sheet.warnings


def _put(dialog: Dialog, question: SheetQuestion) -> SheetQuestion:
    if question.kind is QuestionKind.DECISION:
        body = f"{question.body}\n\nWith no answer, the task waits for you when it gets there."
        answer = dialog.ask(Prompt(f"Decision in {question.task}: {question.title}", body))
        return question._replace(answer=answer or "")
    options = (Option("y", "It holds"), Option("n", "Ask me later"))
    holds = dialog.choose(Question(f"Precondition of {question.task}", question.title, options)) == "y"
    return question._replace(answer="confirmed" * holds)


def _approved_by_user(dialog: Dialog, sheet: Sheet) -> Sheet:
    offers = [_offer(command) for command in sheet.commands]
    answers = dialog.approve(Approval(f"Commands for {sheet.title}", offers)) if offers else []
    is_a_yes = any(not offer.optional for offer in offers)
    if answers is None or not (is_a_yes or dialog.choose(Question("Start?", "", (Option("y", "Start"), NO))) == "y"):
        raise Cancelled("nothing was started")
    commands = (
        command._replace(command=answer or command.command, picked=answer is not None)
        for command, answer in zip(sheet.commands, answers, strict=True)
    )
    return replace(sheet, commands=tuple(commands))


def _approved_beforehand(dialog: Dialog, sheet: Sheet, consent: Consent) -> Sheet:
    commands = [
        command._replace(picked=command.digest in consent.digests or (consent.yes and not command.optional))
        for command in sheet.commands
    ]
    others = [command for command in commands if not (command.picked or command.required)]
    for command in others:
        dialog.emit(confirm_marker(command.command))
    required = [_offer(command) for command in commands if command.required]
    approved_commands(dialog, Approval(f"Commands for {sheet.title}", required), consent)
    if needed := [command.digest for command in others if not command.optional]:
        remedy = Remedy("approve them beforehand", Retry(confirm=needed))
        dialog.emit(Hint("A task that needs one of these commands will wait for you.", [remedy]))
    return replace(sheet, commands=tuple(commands), approves_all=consent.yes)


def _offer(command: SheetCommand) -> Offer:
    return Offer(command.command, command.original, command.optional)
