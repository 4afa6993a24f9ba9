"""What the tests of drafting share."""

from gsd_tui.commands.parsing import parse
from gsd_tui.model.errors import GsdError
from gsd_tui.services.dialog import Hint
from gsd_tui.services.workspace import Workspace
from tests.services.dialogs import ScriptedDialog
from tests.support import read_files

PHASE = ".planning/phases/01-catalog"
HOSTILE = "a | b </task> <task> --- \"q\" 'r' <!-- ## h: [x]"


class Script(ScriptedDialog):
    """One command with nobody attending, in this process."""

    attended = False

    def __init__(self, root, *words, layout=None):
        super().__init__()
        self.status, self.error, self.hint, self._remedies = 0, "", "", ()
        try:
            parse(words).run(Workspace(root, layout), self)
        except GsdError as error:
            self.status, self.error, self.hint = error.exit_status, error.message, error.hint
            self._remedies = error.remedies

    @property
    def offers(self):
        """The actions of every remedy that it named."""
        offered = [remedy for event in self.events if isinstance(event, Hint) for remedy in event.remedies]
        return [remedy.action for remedy in (*offered, *self._remedies)]

    @property
    def hints(self):
        return "\n".join([*(event.text for event in self.events if isinstance(event, Hint)), self.hint])

    def choose(self, question):
        return None


def done(root, *words, layout=None):
    run = Script(root, *words, layout=layout)
    assert run.status == 0, f"{run.error}\n{run.hint}"
    return run


def refused(root, *words, status=3):
    """Nothing but drafts may have changed."""
    before = outside_drafts(root)
    run = Script(root, *words)
    assert (run.status, outside_drafts(root)) == (status, before), run.error
    return run


def outside_drafts(root):
    return {path: data for path, data in read_files(root).items() if "/.drafts/" not in path}


def task(title, *details):
    return "\n  ".join([f"- {title}", f"Acceptance: {title} works", "Test: test -f app.py", *details]) + "\n"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text, text
    path.write_text(text.replace(old, new), encoding="utf-8")


def phases(root):
    return [(phase.id, phase.title) for phase in Workspace(root).project().phases]


def tasks(root, phase="1"):
    return [(task.id, task.title, task.state.value) for task in Workspace(root).project().phase(phase).tasks]


def spec(root, task_id):
    workspace = Workspace(root)
    return workspace.layout.tasks.spec(workspace.files, *workspace.project().find_task(task_id))
