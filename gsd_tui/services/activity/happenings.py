"""What has happened since some time: commits under their plans, plans finished, verdicts, answers and runs."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from gsd_tui.model.commits import Commit, quick_scope, scope_key
from gsd_tui.model.inbox_item import InboxItem
from gsd_tui.model.paths import is_under
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.project import Project
from gsd_tui.model.run import RunState
from gsd_tui.model.task import Task
from gsd_tui.model.text import counted
from gsd_tui.model.uat import UatSession, uat_counts
from gsd_tui.runners import git, git_log
from gsd_tui.services.activity.finishing import finish_times
from gsd_tui.services.activity.last_look import LastLook, item_name
from gsd_tui.services.record.commit_rules import commits_planning, policy_for
from gsd_tui.services.record.completions import pending_completions
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.status import Status
from gsd_tui.services.workspace import Workspace

MAX_COMMITS = 1000
_VERDICTS = {
    Verdict.PASSED: ("passed its verification", "good"),
    Verdict.GAPS_FOUND: ("has gaps in its verification", "bad"),
    Verdict.HUMAN_NEEDED: ("was verified, and waits for a person's checks", "warn"),
}
_RUN_TONES = {RunState.HELD: "warn", RunState.FAILED: "bad", RunState.LANDED: "good"}


class HappeningKind(StrEnum):
    COMMITS = "commits"
    FINISHED = "finished"
    VERIFICATION = "verification"
    UAT = "uat"
    RUN = "run"
    INBOX = "inbox"


class Happening(NamedTuple):
    """`at` is in seconds since the epoch, and `commits` are newest first."""

    kind: HappeningKind
    at: float
    text: str
    task: str | None = None
    phase: str | None = None
    path: str | None = None
    line: int = 1
    tone: str = ""
    commits: tuple[Commit, ...] = ()


class Uncommitted(NamedTuple):
    """`code` is the two letters of `git status --short`."""

    code: str
    path: str


class Activity(NamedTuple):
    """`happenings` are newest first. With `is_cut`, there were more commits than were read."""

    since: float
    branch: str
    uncommitted: list[Uncommitted]
    uncommitted_tasks: list[str]
    can_commit_planning: bool
    happenings: list[Happening]
    is_cut: bool


class _Changes:
    """What is new since a look. A checkout gives every file a new time, so git's word on a file comes first."""

    def __init__(self, workspace: Workspace, look: LastLook, uncommitted: Sequence[Uncommitted]) -> None:
        root, folder = workspace.root, workspace.layout.folder
        self.since = int(max(0, look.at))
        is_known = bool(look.head and git_log.log(root, "--max-count=1", "--end-of-options", look.head, "--"))
        reach = ("HEAD", f"^{look.head}") if is_known else (f"--max-age={self.since}",)
        self.commits = git_log.log(root, "--no-merges", f"--max-count={MAX_COMMITS + 1}", *reach, "--")
        self._files = workspace.files
        self._clean = git.tracked_below(root, folder) - {path for _, path in uncommitted}
        self._committed = git_log.last_changes(root, f"--max-count={MAX_COMMITS}", *reach, "--", folder)

    def changed_at(self, path: str | None) -> float:
        """When a planning file changed, or 0 if it has not since the look."""
        if path in self._clean:
            return self._committed[path].at if path in self._committed else 0
        at = (path and self._files.modified_at(path)) or 0
        return at if at >= self.since else 0


def read_activity(workspace: Workspace, status: Status, look: LastLook) -> Activity:
    root, project = workspace.root, status.project
    uncommitted = [Uncommitted(line[:2], line[3:]) for line in git.uncommitted(root)]
    changes = _Changes(workspace, look, uncommitted)
    happenings = list(_work(workspace, project, changes))
    finished = {happening.task for happening in happenings if happening.kind is HappeningKind.FINISHED}
    runs = [run for run in _runs(workspace) if run.task not in finished and run.at >= changes.since]
    happenings += [*runs, *(happening for phase in project.live_phases for happening in _reviews(phase, changes))]
    happenings += _new_items(status.inbox, look, changes, {run.task for run in runs})
    has_planning = any(is_under(path, workspace.layout.folder) for _, path in uncommitted)
    return Activity(
        since=changes.since,
        branch=git_log.branch(root),
        uncommitted=uncommitted,
        uncommitted_tasks=[task.id for task, _ in pending_completions(workspace, project)],
        can_commit_planning=has_planning and commits_planning(workspace, policy_for(workspace, None, project)),
        happenings=sorted(happenings, key=lambda happening: -happening.at),
        is_cut=len(changes.commits) > MAX_COMMITS,
    )


def _work(workspace: Workspace, project: Project, changes: _Changes) -> Iterator[Happening]:
    commits = changes.commits[:MAX_COMMITS]
    tasks = [task for phase in project.live_phases for task in phase.tasks]
    by_task = _by_task(workspace, tasks, commits)
    times = finish_times(workspace, project.live_phases)
    for task in tasks:
        own = tuple(by_task.get(task.key, ()))
        # A summary that was pulled in with the plan's commits is news, whatever its date.
        if task.key in times and (times[task.key] >= changes.since or (own and changes.changed_at(task.summary_path))):
            result = workspace.layout.tasks.result(workspace.files, task)
            verdict = {"held": ", accepted by you", "": ""}.get(result.verdict, f", {result.verdict}")
            text = f"{task.id} finished{verdict}: {result.one_liner or task.title}"
            path = task.summary_path or task.path
            yield Happening(HappeningKind.FINISHED, times[task.key], text, task.id, task.phase, path, 1, "good", own)
        elif own:
            text = f"{task.id} {task.short_title}: {counted(len(own), 'commit')}"
            yield Happening(HappeningKind.COMMITS, own[0].at, text, task.id, task.phase, task.path, task.line, "", own)
    placed = {commit for own in by_task.values() for commit in own}
    yield from _other_commits([commit for commit in commits if commit not in placed])


def _by_task(workspace: Workspace, tasks: Sequence[Task], commits: Sequence[Commit]) -> dict[str, list[Commit]]:
    """Milestones reuse numbers, so the plan must be there in the commit, or be unknown to git."""
    by_scope = {key: task for task in tasks for key in (scope_key(task.id), scope_key(f"{task.phase}-{task.number}"))}
    named = [(task, commit) for commit in commits if (task := by_scope.get(scope_key(commit.scope)))]
    places = [(revision, task.path) for task, commit in named for revision in ("HEAD", commit.hash)]
    is_there = git_log.holds(workspace.root, places)
    by_task: dict[str, list[Commit]] = {}
    for (task, commit), is_tracked, was_there in zip(named, is_there[::2], is_there[1::2], strict=True):
        if was_there or not is_tracked:
            by_task.setdefault(task.key, []).append(commit)
    return by_task


def _other_commits(commits: Sequence[Commit]) -> Iterator[Happening]:
    """Those of one quick task stand together, and any other by itself."""
    quick: dict[str, list[Commit]] = {}
    for commit in commits:
        if commit.scope.startswith(quick_scope("")):
            quick.setdefault(commit.scope.removeprefix(quick_scope("")), []).append(commit)
        else:
            yield Happening(HappeningKind.COMMITS, commit.at, commit.subject, commits=(commit,))
    for task_id, own in quick.items():
        # Its record is committed last.
        kind, words = (HappeningKind.FINISHED, " finished") if own[0].kind == "docs" else (HappeningKind.COMMITS, "")
        text = f"Quick task {task_id}{words}: {own[-1].subject.partition(': ')[2]}"
        yield Happening(kind, own[0].at, text, task_id, tone="good" if words else "", commits=tuple(own))


def _reviews(phase: Phase, changes: _Changes) -> Iterator[Happening]:
    report = phase.verification
    if report.written in _VERDICTS and (at := changes.changed_at(report.path)):
        words, tone = _VERDICTS[report.written]
        text = f"Phase {phase.id} {words}" + (f" ({report.score})" if report.score else "")
        yield Happening(HappeningKind.VERIFICATION, at, text, None, phase.id, report.path, tone=tone)
    for session in phase.uat:
        if session.tests and (at := changes.changed_at(session.path)):
            tone = "good" if session.has_passed else "bad" if uat_counts(session.tests).issues else ""
            text = f"UAT of phase {phase.id}: {_answers(session)}"
            yield Happening(HappeningKind.UAT, at, text, None, phase.id, session.path, tone=tone)


def _answers(session: UatSession) -> str:
    counts = uat_counts(session.tests)
    issues = "; ".join(test.name for test in session.tests if test.is_unresolved_issue)
    said = [
        (counts.passed, f"{counts.passed} passed"),
        (counts.issues, counted(counts.issues, "issue") + (f" ({issues})" if issues else "")),
        (counts.skipped, f"{counts.skipped} skipped"),
        (counts.blocked, f"{counts.blocked} blocked"),
        (counts.pending, f"{counts.pending} to go"),
    ]
    return ", ".join(words for count, words in said if count)


def _runs(workspace: Workspace) -> Iterator[Happening]:
    for run in read_run_index(workspace.root).runs.values():
        if run.state is not RunState.QUEUED:
            detail = next(iter(run.reasons), "") or run.doing or run.title
            text = ": ".join(filter(None, (f"{run.task} {run.state}", detail)))
            yield Happening(
                HappeningKind.RUN, run.updated_at, text, run.task, run.phase, tone=_RUN_TONES.get(run.state, "")
            )


def _new_items(
    inbox: Sequence[InboxItem], look: LastLook, changes: _Changes, runs: set[str | None]
) -> Iterator[Happening]:
    """Where nobody knows what the inbox held, an item is new if its file has changed. A run speaks for its own item."""
    for item in inbox:
        at = changes.changed_at(item.path)
        is_new = bool(at) if look.inbox is None else item_name(item) not in look.inbox
        if is_new and not (item.kind == "run" and item.task in runs):
            at = at or look.at
            yield Happening(HappeningKind.INBOX, at, item.message, item.task, item.phase, item.path, item.line, "warn")
