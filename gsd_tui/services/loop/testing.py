"""`test_surface`: running the task's tests ourselves, and what stands in for them when they prove nothing."""

from collections.abc import Sequence

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.errors import CheckFailed, SpecGap, Waiting
from gsd_tui.model.text import one_line, shortened
from gsd_tui.model.work import Step
from gsd_tui.runners import contents
from gsd_tui.runners.toolchains import spec_commands
from gsd_tui.services.checks import run_check
from gsd_tui.services.consent import approved_commands
from gsd_tui.services.dialog import Approval, Hint, Marker, Offer, Prompt
from gsd_tui.services.loop.changes import Changes, counted_changes, digest_in, fingerprint, is_listed, snapshot
from gsd_tui.services.loop.checkpoints import put_checkpoint
from gsd_tui.services.loop.offers import given_offers, plan_offers
from gsd_tui.services.loop.record import Tested
from gsd_tui.services.loop.run import Invocation, Run, step_files
from gsd_tui.services.own_files import TEST_LOG, opened_log
from gsd_tui.store.files import encode


class TestsFailed(CheckFailed):
    title = "Tests failed"


def test(run: Run, changes: Changes) -> str:
    """Returns only if the task may be completed, with the user's attestation if one was needed or given."""
    tested = run.record.tested
    if tested and tested.results and not tested.failed and tested.fingerprint == fingerprint(run, changes):
        run.dialog.emit(Hint("The tests have already run on exactly these contents."))
    else:
        tested = _run_commands(run, changes)
    if tested.failed:
        run.dialog.emit(Marker(f"TEST fail log=./{TEST_LOG}"))
        command, result = tested.results[-1]
        hint = f"{run.task.id} stays open, with its changes in place. The output is in {TEST_LOG}."
        raise TestsFailed(f"`{shortened(one_line(command), 80)}`: {result}", hint)
    for part in run.remaining:
        if part.checkpoint:
            put_checkpoint(run, part)
    attestation = _attestation(run, tested) if tested.doubts or not tested.results else run.answer or ""
    if attestation:
        with opened_log(step_files(run.workspace, Step.TEST, run.phase), TEST_LOG, append=True) as log:
            log.write(encode(f"Attested: the user checked each criterion by hand: {attestation}\n"))
    run.dialog.emit(Marker(f"TEST pass log=./{TEST_LOG}"))
    return attestation


def approved(invocation: Invocation, title: str, offers: Sequence[Offer]) -> list[tuple[Offer, ProjectCommand]]:
    """Asks only about what the user has not decided earlier in the same command."""
    if fresh := [offer for offer in offers if offer.command.digest not in invocation.approved]:
        answers = approved_commands(invocation.dialog, Approval(title, fresh), invocation.request.consent)
        invocation.approved |= {offer.command.digest: answer for offer, answer in zip(fresh, answers, strict=True)}
    return [(offer, command) for offer in offers if (command := invocation.approved[offer.command.digest])]


def _offers(run: Run, changes: Changes) -> tuple[list[Offer], set[str]]:
    if run.request.test:
        return given_offers(run.request.test), set()
    offers, meant_to_fail, placeholders = plan_offers(run.workspace.root, run.task, run.spec)
    for text in placeholders:
        run.dialog.emit(Hint(f"Not a command, so not run: {shortened(one_line(text), 100)}"))
    for part in run.spec.parts:
        if part.check:
            run.dialog.emit(Hint(f"Check by hand: {part.check}"))
    if all(offer.optional for offer in offers):
        nearest = spec_commands(run.workspace.files, changes.paths or run.context.files, list(changes.after))
        offers = [*map(Offer, nearest), *offers]
    return offers, meant_to_fail


def _run_commands(run: Run, changes: Changes) -> Tested:
    offers, meant_to_fail = _offers(run, changes)
    commands = approved(run.invocation, f"Test {run.task.id}", offers)
    tested = Tested()
    run.record.tested, run.record.running = None, "tests"
    run.save()
    with opened_log(step_files(run.workspace, Step.TEST, run.phase), TEST_LOG) as log:
        try:
            for offer, command in commands:
                checked = run_check(run.workspace, run.dialog, command, log)
                tested.results.append((command.text, checked.result))
                is_red = offer.command.digest in meant_to_fail and checked.outcome.status is not None
                if doubt := "the plan means it to fail" if is_red else checked.doubt:
                    tested.doubts.append(f"`{shortened(one_line(command.text), 80)}` is no evidence: {doubt}")
                elif checked.failed:
                    tested.failed, tested.tail = True, f"$ {command.text}\n{checked.outcome.tail}\n[{checked.result}]"
                    break
        finally:
            run.record.running = ""
            changes, moved = _note_leftovers(run, changes)
    if moved and not tested.failed:
        doubt = f"{', '.join(moved)} changed while the tests ran, so the result is not about these contents."
        if not run.attestation:
            hint = f'{doubt} Run it again. If the tests always write there, check by hand and add --attest "TEXT".'
            raise SpecGap(f"verify not ok for {run.task.id}", hint)
        tested.doubts.append(doubt)
    tested.fingerprint = fingerprint(run, changes)
    run.record.tested = tested
    run.save()
    return tested


def _note_leftovers(run: Run, changes: Changes) -> tuple[Changes, list[str]]:
    """Remembers what the tests left behind. Gives the changes as they are now, and the task's files that moved."""
    after = snapshot(run, changes.after)
    differing = contents.changed(changes.after, after)
    run.record.left_by_tests |= {path: digest_in(after, path) for path in differing if path not in changes.paths}
    run.save()
    moved = [path for path in differing if path in changes.paths or (is_listed(run, path) and path in changes.after)]
    return counted_changes(run, changes.before, after), moved


def _attestation(run: Run, tested: Tested) -> str:
    task = run.task
    why = "\n".join(tested.doubts) or "There is no test to run."
    criteria = "\n".join(f"- {criterion}" for criterion in run.spec.acceptance)
    prompt = Prompt(f"Check {task.id} by hand", f"{why}\n\n{criteria}\n\nIf each of these holds, say what you saw.")
    if attestation := run.attestation or run.dialog.ask(prompt):
        return attestation
    advice = 'check each criterion by hand and say so with --attest "TEXT"'
    if tested.doubts:
        run.dialog.emit(Marker(f"WAITING {task.id}"))
        raise Waiting(f"the result of {task.id} is yours to judge", f"{why}\nRead {TEST_LOG}, {advice}.")
    raise SpecGap(f"no test for {task.id}", f"Name one with --test COMMAND, or {advice}.")
