"""`.continue-here.md`, the note left at a pause, and the anti-patterns in it that gate further work."""

from gsd_tui.layouts.gsd.names import FOLDER, is_pause_note
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.tables import tables
from gsd_tui.model.work import AntiPattern
from gsd_tui.store.files import ProjectFiles


def note_paths(files: ProjectFiles, root: str, phase_folder: str | None) -> list[str]:
    """The notes that speak for a phase: its own, and those of the whole project."""
    folders = dict.fromkeys(folder for folder in (phase_folder, root, FOLDER) if folder)
    entries = [entry for folder in folders for entry in files.entries(folder)]
    return [entry.path for entry in entries if is_pause_note(entry.name)]


def blocking_patterns(files: ProjectFiles, root: str, phase_folder: str | None) -> list[AntiPattern]:
    """A note that cannot be read raises: it may hide a reason to stop."""
    found = []
    for path in note_paths(files, root, phase_folder):
        for table in tables(Document(files.read_text(path) or "")):
            name, severity = table.column(r"(?:anti.?)?pattern"), table.column("severity")
            if name is None or severity is None:
                continue
            about, remedy = table.column("description"), table.column("prevention.*")
            # A pipe in the description pushes the severity to the right.
            for row in table.rows:
                cells = row.cells[severity : severity + 1 + max(0, len(row.spans) - len(table.header.spans))]
                if any(plain(cell).lower().lstrip("⛔🔴❗ ").startswith("blocking") for cell in cells):
                    found.append(
                        AntiPattern(path, plain(row.cell(name)), plain(row.cell(about)), plain(row.cell(remedy)))
                    )
    return found
