"""The tree of a project. Children are made when their parent is opened."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.loop import QuickTask, RunTask
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.next_step import StepKind, next_task
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Problem, Project
from gsd_tui.model.run_summary import RunState, RunSummary
from gsd_tui.model.task import Priority, Task
from gsd_tui.model.text import counted, one_line
from gsd_tui.model.words import PHASE_LOOKS, run_look, task_look, task_progress
from gsd_tui.services.documents import every_document, listing
from gsd_tui.services.following import RunBoard, is_at_work
from gsd_tui.services.status import Status
from gsd_tui.services.watching import View
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.draw.blocks import Place
from gsd_tui.ui.draw.lines import Span, Spans
from gsd_tui.ui.pages.activity import age, headline_text
from gsd_tui.ui.pages.artifacts import artifact_groups, phase_groups
from gsd_tui.ui.pages.node import Node, NodeKind, document_node
from gsd_tui.ui.pages.runs import run_aside, run_remark, shown_run

PROJECT_KEY, PROBLEMS_KEY = "project", "problems"
_MOST_SHIPPED_ROWS = 3
_PRIORITY_MARKS = {
    Priority.HIGH: ("↑ high  ", "warn"),
    Priority.MEDIUM: ("medium  ", "muted"),
    Priority.LOW: ("↓ low  ", "muted"),
}


def roadmap_nodes(view: View, status: Status) -> list[Node]:
    project, folder = status.project, view.workspace.layout.folder
    files = _folder(view.workspace, folder, "Files")
    files.filtered = lambda: [_found_file(path, folder) for path in every_document(view.workspace)]
    news = partial(_news, view)
    return [
        Node(PROJECT_KEY, NodeKind.PROJECT, [("Overview", "bold")], place=Place(project.roadmap_path), live=news),
        *_Phases(view, status).nodes(),
        *_quick_runs(view.board),
        *artifact_groups(project.artifacts),
        *_problems(status),
        files,
    ]


def starting_key(status: Status) -> str:
    """The row of the next step. A job or a handoff has its own key, and leaves the cursor to a ready task."""
    project, step = status.project, status.next.step if status.next else None
    if step is None:
        running = ((phase, task) for phase in project.live_phases for task in phase.tasks if task.is_with_agent)
        return next((row_key(project, phase, task.id) for phase, task in running), PROJECT_KEY)
    ready = next_task(project) if step.kind in (StepKind.RECONCILE, StepKind.RESUME) else None
    phase = project.find_phase(ready.phase if ready else step.phase)
    return row_key(project, phase, ready.id if ready else step.task) if phase else PROJECT_KEY


def row_key(project: Project, phase: Phase, task_id: str | None) -> str:
    key = _phase_keys(project)[id(phase)]
    return f"{key} {task_id}" if any(task.id == task_id for task in phase.tasks) else key


def _phase_keys(project: Project) -> dict[int, str]:
    """Not by folder, which a phase gains when it is planned and changes when it is archived."""
    seen: Counter[str] = Counter()
    keys = {}
    for phase in sorted(project.phases, key=lambda phase: (phase.archived, phase.shipped)):
        seen[phase.id] += 1
        keys[id(phase)] = f"phase {phase.id}/{seen[phase.id]}"
    return keys


class _Phases:
    def __init__(self, view: View, status: Status) -> None:
        self._workspace, self._board = view.workspace, view.board
        self._project = status.project
        self._next = status.project.find_phase(status.next.step.phase) if status.next else None
        self._keys = _phase_keys(status.project)

    def nodes(self) -> Iterator[Node]:
        project = self._project
        groups: dict[tuple[bool, str], list[Phase]] = {}
        for phase in project.phases:
            if not phase.backlog:
                version = phase.milestone or (None if phase.shipped else project.milestone)
                groups.setdefault((phase.shipped, version or ""), []).append(phase)
        shipped = [self._milestone(version, phases) for (is_shipped, version), phases in groups.items() if is_shipped]
        if len(shipped) > _MOST_SHIPPED_ROWS:
            aside = [(counted(len(shipped), "milestone"), "muted")]
            yield Node("shipped", NodeKind.GROUP, [("Shipped", "muted")], aside, expand=lambda: shipped)
        else:
            yield from shipped
        for (is_shipped, version), phases in groups.items():
            if not is_shipped:
                yield from [self._milestone(version, phases)] if version else self._phases(phases)
        if backlog := [phase for phase in project.phases if phase.backlog]:
            aside = [(str(len(backlog)), "muted")]
            yield Node("backlog", NodeKind.GROUP, [("Backlog", "")], aside, expand=partial(self._phases, backlog))

    def _milestone(self, version: str, phases: list[Phase]) -> Node:
        name = next((milestone.name for milestone in self._project.milestones if milestone.version == version), "")
        shipped, work = phases[0].shipped, [phase for phase in phases if phase.adds_to_progress]
        return Node(
            f"milestone {version} {shipped}",
            NodeKind.MILESTONE,
            [(version or "Earlier", "muted" if shipped else "heading"), (f" {name}", "muted" if shipped else "")],
            [("shipped" if shipped else f"{sum(phase.is_done for phase in work)}/{len(work)}", "muted")],
            place=Place(self._project.roadmap_path, phases[0].roadmap_line or 1),
            expand=partial(self._phases, phases),
            starts_open=not shipped,
        )

    def _phases(self, phases: Sequence[Phase]) -> list[Node]:
        return [self._phase(phase) for phase in phases]

    def _phase(self, phase: Phase) -> Node:
        look, key = PHASE_LOOKS[phase.state], self._keys[id(phase)]

        runs = [run for task in phase.open_tasks if (run := shown_run(self._board, task))]
        at_work = sum(map(is_at_work, runs))
        progress = task_progress(phase) if phase.open_tasks and not at_work else ""
        word = f"{at_work} running" if at_work else look.word
        return Node(
            key,
            NodeKind.PHASE,
            [(f"{look.glyph} ", look.tone or "muted"), (phase.id, "bold"), (f" {phase.title}", "")],
            [(progress and f"{progress} ", "muted"), (word, "muted" if phase.is_done else look.tone or "muted")],
            place=Place(self._project.roadmap_path, phase.roadmap_line or 1),
            phase=phase,
            expand=partial(self._in_phase, key, phase) if phase.tasks or phase.path else None,
            starts_open=phase is self._next or bool(runs),
            filtered=lambda: [_task(self._board, key, phase, task) for task in phase.tasks],
            key_prefix=key,
        )

    def _in_phase(self, key: str, phase: Phase) -> list[Node]:
        nodes = [_task(self._board, key, phase, task) for task in phase.tasks]
        nodes += phase_groups(phase, key)
        if phase.path:
            is_folder = self._workspace.files.is_folder(phase.path)
            nodes.append(
                _folder(self._workspace, phase.path, "Documents", key, phase)
                if is_folder
                else _file(phase.path, phase.path.rpartition("/")[2], key, phase)
            )
        return nodes


def _task(board: RunBoard, phase_key: str, phase: Phase, task: Task) -> Node:
    run = shown_run(board, task)
    look = run_look(run) if run else task_look(task)
    is_half_done = bool(task.commits) and task.is_ready and not task.run
    priority = _PRIORITY_MARKS.get(task.priority, ("", "")) if task.is_open else ("", "")
    return Node(
        f"{phase_key} {task.id}",
        NodeKind.TASK,
        [(f"{look.glyph} ", look.tone or "muted"), (task.id, "muted"), (f" {task.title}", "")],
        [priority, (look.word, look.tone if look.tone and task.is_open else "muted")],
        place=Place(task.path, task.line),
        phase=phase,
        task=task,
        remedies=[Remedy("test and record its commits", RunTask(task.id, prior_work=True), "b")] * is_half_done,
        run_key=task.key,
        live=partial(_live, board, run) if run else partial(_committed, task) if task.commits else None,
    )


def _news(view: View) -> tuple[Spans, Span]:
    """The newest thing that happened, so that it shows whichever page is open."""
    new = view.recent.new if view.recent else []
    return [(f"{len(new)} new", "active"), (f" {one_line(headline_text(new[0]))}", "muted")] if new else [], ("", "")


def _live(board: RunBoard, run: RunSummary) -> tuple[Spans, Span]:
    run = board.run_of(run.key) or run
    return run_aside(run), run_remark(run)


def _committed(task: Task) -> tuple[Spans, Span]:
    """Another agent, or the owner, is at work on it."""
    look = task_look(task)
    return [(look.word, look.tone)], (f"{counted(len(task.commits), 'commit')}, {age(task.commits[-1].at)[0]}", "muted")


def _quick_runs(board: RunBoard) -> Iterator[Node]:
    """They belong to no phase. One that has landed is in the project's own list of quick tasks."""
    for key, run in board.runs.by_key.items():
        is_over = run.is_over and not run.wants_review
        if run.phase is None and run.title and not is_over:
            look = run_look(run)
            label = [(f"{look.glyph} ", look.tone or "muted"), ("quick", "muted"), (f" {run.title}", "")]
            can_go_on = not is_at_work(run) and run.state is not RunState.LANDED
            remedies = [Remedy("go on with it", QuickTask(run.task), "r")] * can_go_on
            live = partial(_live, board, run)
            yield Node(f"run {key}", NodeKind.QUICK_RUN, label, remedies=remedies, run_key=key, live=live)


def _file(path: str, label: str, scope: str = "", phase: Phase | None = None) -> Node:
    node = document_node(Place(path), label)
    node.key, node.phase = scope + node.key, phase
    return node


def _found_file(path: str, top: str) -> Node:
    folder, _, name = path.removeprefix(f"{top}/").rpartition("/")
    return Node(f"file {path}", NodeKind.DOCUMENT, [(name, ""), (f"  {folder}", "muted")], place=Place(path))


def _folder(workspace: Workspace, path: str, label: str, scope: str = "", phase: Phase | None = None) -> Node:
    def entries() -> list[Node]:
        try:
            found = listing(workspace, path)
        except UnreadableFile as error:
            return [_problem(Problem(path, 1, error.reason))]
        return [
            _folder(workspace, entry.path, f"{entry.name}/", scope, phase)
            if entry.is_folder
            else _file(entry.path, entry.name, scope, phase)
            for entry in found
        ]

    roles = "active" if label.endswith("/") else "muted" if phase else ""
    key = f"{scope}file {path}/"
    return Node(key, NodeKind.GROUP, [(label, roles)], about=path, phase=phase, expand=entries, key_prefix=key)


def _problems(status: Status) -> Iterator[Node]:
    """Those of shipped milestones come last, and raise no alarm."""
    problems, tone = [*status.problems, *status.old_problems], "warn" if status.problems else "muted"
    if problems:
        yield Node(
            PROBLEMS_KEY,
            NodeKind.GROUP,
            [("Problems", tone)],
            [(str(len(status.problems) or f"{len(problems)} old"), tone)],
            about="These files could be read only in part, or not at all. Everything else is shown as usual.",
            expand=lambda: list(map(_problem, problems)),
        )


def _problem(problem: Problem) -> Node:
    label = [("! ", "warn"), (problem.path.rpartition("/")[2], ""), (f" {problem.message}", "muted")]
    key = f"problem {problem.path} {problem.message}"
    return Node(key, NodeKind.PROBLEM, label, about=problem.message, place=Place(problem.path, problem.line))
