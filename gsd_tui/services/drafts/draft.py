"""One draft file: saving it, checking it and turning it into a change."""

import posixpath
from collections.abc import Iterable

from gsd_tui.layouts.draft_format import Fault, Subject, blanks, earlier_path
from gsd_tui.model.errors import SpecGap
from gsd_tui.services.drafts.record import DraftRecord, digest, forget_record, load_record, save_record
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change
from gsd_tui.store.files import encode
from gsd_tui.store.outputs import make_ignored_folder, write_output


class Draft:
    def __init__(self, workspace: Workspace, subject: Subject) -> None:
        self.workspace = workspace
        self.subject = subject
        self.path = subject.draft_path
        self.files = workspace.files.guarded(subject.guard)

    @property
    def text(self) -> str | None:
        return self.files.read_text(self.path)

    @property
    def record(self) -> DraftRecord | None:
        """None for a draft that we did not create."""
        record = load_record(self.workspace.root, self.path)
        # Once a draft is applied, another under its name is that same one only if the write has been undone.
        return None if record and record.applied and record.basis != self.basis() else record

    @property
    def is_ours(self) -> bool:
        """Whether it is there, and was drafted here for this very subject."""
        record = self.record
        return record is not None and record.subject == self.subject.name and self.files.exists(self.path)

    def basis(self) -> dict[str, str]:
        return {path: digest(self.files.read_bytes(path)) or "" for path in self.subject.replaceable(self.files)}

    def can_go_on(self) -> bool:
        """Whether there is a draft of this subject that the project has not outdated."""
        record = self.record
        return self.text is not None and (record is None or record.basis == self.basis())

    def save(self, text: str, basis: dict[str, str], *, composed: bool) -> str | None:
        """Gives the path under which an earlier draft was kept, if there was work in it."""
        make_ignored_folder(self.files, posixpath.dirname(self.path))
        earlier, record, data = self.files.read_bytes(self.path), self.record, encode(text)
        kept = None
        if earlier and earlier != data and (record is None or record.composed != digest(earlier)):
            kept = earlier_path(self.files, self.path)
            write_output(self.files, kept, earlier)
        # Without a record the draft counts as a stranger's, which is the safe side to be interrupted on.
        forget_record(self.workspace.root, self.path)
        write_output(self.files, self.path, data)
        record = DraftRecord(subject=self.subject.name, basis=basis, composed=digest(data) if composed else None)
        save_record(self.workspace.root, self.path, record)
        return kept

    def note_applied(self) -> None:
        record = load_record(self.workspace.root, self.path)
        if record and record.basis != self.basis():
            save_record(self.workspace.root, self.path, record.model_copy(update={"applied": True}))
        else:
            forget_record(self.workspace.root, self.path)

    def faults(self, text: str) -> list[Fault]:
        if "\0" in text:
            return [Fault(1, "the draft is not UTF-8 text; save it as UTF-8")]
        found = self.subject.faults(self.files, text)
        explained = {fault.line for fault in found}
        return [*found, *(fault for fault in blanks(text) if fault.line not in explained)]

    def stage(self, change: Change, text: str) -> None:
        """Checks again, since the project may have changed while the user looked at the diff."""
        self.subject.check_prerequisites(change.files)
        if faults := self.faults(text):
            raise self.refusal(faults)
        self.subject.apply(change, text)
        self.require_unchanged(edit.path for edit in change.edits)

    def require_unchanged(self, paths: Iterable[str]) -> None:
        record = self.record
        for path in filter(self.subject.replaces, paths):
            if record and digest(self.files.read_bytes(path)) != record.basis.get(path):
                hint = "Nothing was written. Make a new draft; your edits to this draft are kept beside it."
                raise SpecGap(f"{path} has changed since the draft", hint)

    def refusal(self, faults: list[Fault]) -> SpecGap:
        return SpecGap(faults[0].message, f"Nothing was applied.\n{self.listed(faults)}\nEdit it, then apply it.")

    def listed(self, faults: list[Fault]) -> str:
        return "\n".join(f"{self.path}:{fault.line}: {fault.message}" for fault in sorted(faults))
