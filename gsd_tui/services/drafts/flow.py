"""From a request to a draft, and from a draft to the project."""

from collections.abc import Callable

from gsd_tui.layouts.draft_format import Fault, Subject
from gsd_tui.model.actions import Action, Remedy, Retry
from gsd_tui.model.errors import SpecGap, UsageError, Waiting
from gsd_tui.model.text import counted
from gsd_tui.services.dialog import Confirmation, Dialog, Diff, Hint, Marker, Option, Question
from gsd_tui.services.drafts.by_agent import written_by_agent
from gsd_tui.services.drafts.draft import Draft
from gsd_tui.services.drafts.request import Request, guidance_text
from gsd_tui.services.implementers import choose_implementer
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

_APPLY, _EDIT, _LATER = Option("y", "Apply it"), Option("e", "Edit the draft"), Option("n", "Keep it for later")


class Flow:
    _subject: Callable[[], Subject]

    def __init__(self, workspace: Workspace, dialog: Dialog, request: Request) -> None:
        if request.review_only and request.apply:
            raise UsageError("a draft cannot be both applied and only reviewed")
        self._workspace = workspace
        self._dialog = dialog
        self._request = request
        self._guidance = guidance_text(workspace, request)
        self._implementer = choose_implementer(request.agent, request.command, request.permit)

    @property
    def has_guidance(self) -> bool:
        return bool(self._guidance)

    def run(self, subject: Callable[[], Subject], applying: Action) -> bool:
        """False if the user put the draft off. `applying` is the action that applies it later.

        `subject` is asked anew after every wait, so that gates and checks see the project as it is by then.
        """
        self._subject, request = subject, self._request
        # Raises for a project that we must not write, before anyone has put work into a draft.
        self._workspace.layout.root_to_lock()
        draft = self._open()
        if self._implementer or self._guidance or not self._is_resumed(draft):
            self._write(draft)
            draft = self._open()
        if request.apply:
            self._apply(draft)
            return True
        self._dialog.emit(Marker(f"DRAFT_READY path={draft.path}"))
        is_offered = self._dialog.attended and not request.review_only
        if is_offered:
            if not self._implementer:
                self._edit(draft, draft.faults(draft.text or ""))
            if self._review():
                return True
        self._say_what_is_left(self._open(), applying)
        return not is_offered

    def _open(self) -> Draft:
        return Draft(self._workspace, self._subject())

    def _is_resumed(self, draft: Draft) -> bool:
        if draft.text is None or (draft.record and not draft.is_ours):
            return False
        # Applying means the draft that the user read, so an outdated one is refused and not replaced.
        return self._request.apply or draft.can_go_on()

    def _write(self, draft: Draft) -> None:
        request, subject, basis = self._request, draft.subject, draft.basis()
        for advice in subject.advice(draft.files):
            self._dialog.emit(Hint(*advice))
        if self._implementer:
            subject.check_prerequisites(draft.files)
            goes_on = draft.is_ours and draft.can_go_on()
            start = (goes_on and draft.text) or subject.compose(draft.files, "")
            text = written_by_agent(draft, self._dialog, self._implementer, start, self._guidance, request)
        else:
            text = subject.compose(draft.files, self._guidance)
            if request.language or request.tone:
                self._dialog.emit(Hint("Language and tone are for an agent. Your own words are used as they are."))
        if kept := draft.save(text, basis, composed=not self._implementer):
            self._dialog.emit(Hint(f"The earlier draft is kept as {kept}."))

    def _apply(self, draft: Draft) -> None:
        # An outdated draft may have faults too, but no edit of it would help.
        draft.require_unchanged([draft.subject.target])
        text = draft.text or ""
        faults = draft.faults(text)
        if not faults and (draft.record or self._request.yes):
            preview, diff = _preview(draft, text)
            if draft.record is None:
                self._dialog.emit(Diff(diff))
            last_look = Confirmation(f"Apply {draft.subject.name}?", "Apply it", diff=lambda: diff)
            if not (self._request.yes or self._dialog.confirm(last_look)):
                raise Waiting("nothing was applied", f"The draft is kept as {draft.path}.")
            self._commit(draft, text, preview)
            return
        if self._dialog.attended and self._review():
            return
        draft = self._open()
        if faults := draft.faults(text := draft.text or ""):
            raise draft.refusal(faults)
        if self._dialog.attended:
            raise Waiting("nothing was applied", f"The draft is kept as {draft.path}.")
        self._dialog.emit(Diff(_preview(draft, text)[1]))
        raise Waiting(f"{draft.path} was not drafted here", "Read the diff first.", Remedy("apply it", Retry(yes=True)))

    def _review(self) -> bool:
        """Whether the user had it applied."""
        while True:
            draft = self._open()
            if (text := draft.text) is None:
                raise SpecGap(f"{draft.path} is gone", "Run the command again for a new draft.")
            if faults := draft.faults(text):
                answer = self._dialog.choose(Question("The draft is not ready", draft.listed(faults), (_EDIT, _LATER)))
            else:
                preview, diff = _preview(draft, text)
                body = "" if draft.record else f"{draft.path} was not drafted here."
                question = Question(f"Apply {draft.subject.name}?", body, (_APPLY, _EDIT, _LATER), diff)
                if (answer := self._dialog.choose(question)) == _APPLY.key:
                    self._commit(self._open(), text, preview)
                    return True
            if answer != _EDIT.key:
                return False
            self._edit(draft, faults)

    def _edit(self, draft: Draft, faults: list[Fault]) -> None:
        self._dialog.edit(draft.files.writable(draft.path), min(faults).line if faults else 1)

    def _commit(self, draft: Draft, text: str, preview: Change) -> None:
        def build(change: Change) -> None:
            draft.stage(change, text)
            change.delete(draft.path)

        copies = draft.subject.back_up(draft.files, preview.edits) if len(preview.edits) > 1 else []
        if len(preview.edits) <= 1:
            self._dialog.emit(Hint("The draft changes nothing."))
        self._workspace.commit(f"apply {draft.subject.name}", build, guard=draft.subject.guard, expected=preview)
        draft.note_applied()
        if copies:
            self._dialog.emit(Hint(f"What it replaces is kept as {', '.join(copies)}."))
        self._dialog.emit(Marker(f"APPLIED {draft.subject.target}"))

    def _say_what_is_left(self, draft: Draft, applying: Action) -> None:
        text = "The draft is complete. Read it first."
        if faults := draft.faults(draft.text or ""):
            text = f"{counted(len(faults), 'thing')} to mend in the draft first:\n{draft.listed(faults)}"
        self._dialog.emit(Hint(text, [Remedy("apply it", applying, "a")]))


def _preview(draft: Draft, text: str) -> tuple[Change, str]:
    """The draft goes in the same write, so that undo brings it back, but its going is no part of the diff."""
    preview = Change(draft.files)
    if preview.read(draft.path) != text:
        raise SpecGap(f"{draft.path} changed while it was being read", "Run the command again.")
    draft.stage(preview, text)
    diff = preview.diff()
    preview.delete(draft.path)
    return preview, diff
