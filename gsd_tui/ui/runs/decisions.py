"""The services behind the review screen's keys, for one run as it was on screen."""

from collections.abc import Sequence

from gsd_tui.model.actions.loop import AcceptRun, DropFiles
from gsd_tui.model.actions.unattended import SayToRun, StopRuns
from gsd_tui.model.errors import Cancelled
from gsd_tui.model.receipt import Receipt
from gsd_tui.model.run import OWNER, Concern
from gsd_tui.model.text import revealed
from gsd_tui.services.batches.commands import say, stop
from gsd_tui.services.dialog import NO, Approval, Confirmation, Dialog, Offer, Option, Prompt, Question, Relay
from gsd_tui.services.loop import answering
from gsd_tui.services.runs import review
from gsd_tui.services.workspace import Workspace


class _OnItsPage(Relay):
    """What a plan's run asks next is left to wait on its page, where the work can be read and tried beside it."""

    def choose(self, question: Question) -> None:
        return None

    def ask(self, prompt: Prompt) -> None:
        return None


class Decisions:
    """Each method blocks, and ends by starting whatever its decision has made ready."""

    def __init__(self, workspace: Workspace, receipt: Receipt) -> None:
        self._workspace, self._receipt = workspace.reopened(), receipt
        self._task, self._question = receipt.summary.task, receipt.question

    def accept(self, note: str, dialog: Dialog) -> None:
        commands = self._question.commands if self._question else ()
        approval = Approval(f"Commands of {self._task}", [Offer(command) for command in commands], editable=False)
        if commands and dialog.approve(approval) is None:
            raise Cancelled("nothing was run")
        self._accept(dialog, AcceptRun(self._task, note, confirm=[command.digest for command in commands]))

    def allow(self, dialog: Dialog, *, always: bool) -> None:
        """The request may be a command, so it is approved as one is: whole on screen, and with `y`."""
        assert self._question is not None
        options = (Option("y", "Allow every request of this kind" if always else "Allow it"), NO)
        if dialog.choose(Question(self._question.title, revealed(self._question.body), options)) != "y":
            raise Cancelled("the request still waits")
        self._accept(dialog, AcceptRun(self._task), always=always)

    def _accept(self, dialog: Dialog, action: AcceptRun, *, always: bool = False) -> None:
        seen = self._question.id if self._question else None
        answering.accept(self._workspace, self._going_on(dialog), action, seen=seen, always=always)

    def _going_on(self, dialog: Dialog) -> Dialog:
        run = self._receipt.summary
        return _OnItsPage(dialog, dialog.cancel) if run.phase and run.implementer != OWNER else dialog

    def say(self, text: str, comments: Sequence[Concern], dialog: Dialog) -> None:
        message = "\n\n".join(filter(None, (review.comment_message(comments) if comments else "", text)))
        say(self._workspace, dialog, SayToRun(self._task, message))

    def drop(self, path: str, dialog: Dialog) -> None:
        body = "The rest is tested again, and lands if nothing else holds it."
        if not dialog.confirm(Confirmation(f"Leave {path} out of {self._task}", "Leave it out", body)):
            raise Cancelled("the work stays as it is")
        answering.drop(self._workspace, self._going_on(dialog), DropFiles(self._task, [path]))

    def reject(self, dialog: Dialog) -> None:
        review.reject(self._workspace, dialog, self._task)

    def take(self, dialog: Dialog) -> None:
        review.take(self._workspace, dialog, self._task)

    def revert(self, dialog: Dialog) -> None:
        review.revert(self._workspace, dialog, self._task)

    def stop(self, dialog: Dialog) -> None:
        stop(self._workspace, dialog, StopRuns(self._task))

    def try_in_shell(self, dialog: Dialog) -> None:
        review.try_in_shell(self._workspace, dialog, self._task)
