"""A draft written by an agent or an `--exec` command, in a copy from which only the draft comes back."""

from gsd_tui.layouts.draft_format import Fault
from gsd_tui.markdown.inline import fenced
from gsd_tui.model.errors import IoViolation, SpecGap
from gsd_tui.model.text import counted
from gsd_tui.runners.trees.copy import WorkingCopy
from gsd_tui.runners.trees.start import Start, remove_trees
from gsd_tui.services.dialog import Dialog, Hint
from gsd_tui.services.drafts.draft import Draft
from gsd_tui.services.drafts.record import draft_folder
from gsd_tui.services.drafts.request import Request
from gsd_tui.services.implementers import Implementer
from gsd_tui.store.files import ProjectFiles, encode
from gsd_tui.store.outputs import write_output

MAX_TURNS = 3


def written_by_agent(
    draft: Draft, dialog: Dialog, implementer: Implementer, start: str, guidance: str, request: Request
) -> str:
    """The text after the last turn, which may still have faults."""
    workspace = draft.workspace
    folder = draft_folder(workspace.root, draft.path)
    remove_trees(folder)
    copy = WorkingCopy.create(Start.keep(workspace.root, folder, also=(workspace.layout.folder, draft.path)))
    files = ProjectFiles(copy.path)
    write_output(files, draft.path, encode(start))
    brief = _brief(draft, guidance, request)
    faults: list[Fault] = []
    text = start
    for turn in range(1, MAX_TURNS + 1):
        implementer.work(workspace, dialog, copy, brief + _feedback(draft, faults))
        _require_only_the_draft(copy, draft.path)
        before, text = text, files.read_text(draft.path) or ""
        faults = draft.faults(text)
        if not faults or text == before or turn == MAX_TURNS:
            break
        dialog.emit(Hint(f"Handing {counted(len(faults), 'fault')} back:\n{draft.listed(faults)}"))
    remove_trees(folder)
    if text in (start, ""):
        raise SpecGap("no changes produced", f"The implementer did not write {draft.path}.")
    return text


def _require_only_the_draft(copy: WorkingCopy, path: str) -> None:
    strays = [change.path for change in copy.work() if change.path != path or change.refusal]
    if strays:
        hint = f"Only {path} may be written, as a plain file. Nothing came back; the work is in {copy.path}."
        raise IoViolation(strays, hint)


def _brief(draft: Draft, guidance: str, request: Request) -> str:
    parts = [
        f"# Draft {draft.subject.name}",
        f"Draft file: {draft.path}",
        "That file holds a start. Read it, and rewrite it in place as the finished draft, with no [FILL IN] left. "
        "Read whatever else you need, but create, change and delete no other file: if you do, your work is thrown "
        "away. Do not implement anything, and do not ask questions.",
        draft.subject.instructions(draft.files),
    ]
    if request.language:
        parts.append(f"Language: {request.language}. Write the prose in it, but leave labels, ids and given headings.")
    if request.tone:
        parts.append(f"Tone: {request.tone}.")
    if guidance:
        parts += ["## Guidance from the user", "\n".join(fenced(guidance))]
    return "\n\n".join(parts) + "\n"


def _feedback(draft: Draft, faults: list[Fault]) -> str:
    return f"\n## The draft failed its checks\n\nMend these in it:\n\n{draft.listed(faults)}\n" if faults else ""
