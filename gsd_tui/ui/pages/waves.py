"""A phase's tasks by wave, with a line from each to those that depend on it."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby

from gsd_tui.model.task import Task
from gsd_tui.ui.draw.blocks import Block, Place, row
from gsd_tui.ui.draw.lines import Span
from gsd_tui.ui.pages.runs import look_of

# Beyond these, a picture says less than the names do.
_MOST_LANES, _MOST_TASKS = 12, 100
_LINE = "muted"


def wave_picture(tasks: Sequence[Task]) -> list[Block]:
    tasks = sorted(tasks, key=lambda task: task.wave)
    if len({task.wave for task in tasks}) < 2:
        return [_task_row(task, [_glyph(task), (" ", "")], task.depends_on) for task in tasks]
    drawn = list(_Graph(tasks).rows()) if len(tasks) <= _MOST_TASKS else []
    lanes = max((len(cells) for _, _, cells in drawn), default=0)
    if not 0 < lanes <= _MOST_LANES:
        return [_task_row(task, [_glyph(task), (f" wave {task.wave}  ", "muted")], task.depends_on) for task in tasks]
    joined = {task.id for task in tasks}
    blocks = []
    for wave, task, cells in drawn:
        lead = [*chain.from_iterable(cells), ("  " * (lanes - len(cells)), "")]
        if task:
            blocks.append(_task_row(task, lead, [other for other in task.depends_on if other not in joined]))
        else:
            blocks.append(row([*lead, (f"wave {wave}", "muted italic")]))
    return blocks


def _glyph(task: Task) -> Span:
    look = look_of(task)
    return look.glyph, look.tone or "muted"


def _task_row(task: Task, lead: Sequence[Span], named: Sequence[str]) -> Block:
    look = look_of(task)
    after = f"after {_named(named)}  " if named and not task.awaits else ""
    state = f"waits for {_named(task.awaits)}" if task.awaits else look.word
    aside = [(after, "muted"), (task.priority and f"{task.priority}  ", "muted"), (state, look.tone or "muted")]
    return row([*lead, (task.id, "bold"), (f" {task.title}", "")], aside).at(Place(task.path, task.line))


def _named(ids: Sequence[str]) -> str:
    return ", ".join(ids) if len(ids) < 3 else f"{len(ids)} tasks"


def _nearest_dependencies(tasks: Sequence[Task]) -> dict[str, set[str]]:
    """Without those that follow from the others, whose lines would only crowd the picture."""
    reached: dict[str, set[str]] = {}
    nearest = {}
    for task in tasks:
        implied = {further for other in task.depends_on for further in reached.get(other, ())}
        nearest[task.id] = set(task.depends_on) - implied
        reached[task.id] = implied.union(task.depends_on)
    return nearest


class _Graph:
    """As in a commit graph, a task holds a lane from its own row down to the last task that depends on it."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._tasks = tasks
        self._parents = _nearest_dependencies(tasks)
        self._last_dependent = {other: task.id for task in tasks for other in self._parents[task.id]}
        self._lanes: list[str | None] = []
        # A lane that was used in this wave stays empty, or two unrelated tasks would look like a chain.
        self._used_in_wave: set[int] = set()

    def rows(self) -> Iterator[tuple[int, Task | None, list[list[Span]]]]:
        for wave, tasks in groupby(self._tasks, lambda task: task.wave):
            self._used_in_wave.clear()
            yield wave, None, [[("│ " if holder else "  ", _LINE)] for holder in self._lanes]
            for task in tasks:
                yield wave, task, self._place(task)

    def _place(self, task: Task) -> list[list[Span]]:
        parents = [lane for lane, holder in enumerate(self._lanes) if holder in self._parents[task.id]]
        ending = [lane for lane in parents if self._last_dependent[self._lanes[lane] or ""] == task.id]
        own = ending[0] if ending else self._free_lane(avoiding=self._used_in_wave if parents else set())
        left, right = min([own, *parents]), max([own, *parents])
        cells = []
        for lane, holder in enumerate(self._lanes):
            if lane == own:
                mark = _glyph(task)
            elif lane in parents:
                joints = "╰╯┴" if lane in ending else "├┤┼"
                mark = joints[0 if lane == left else 1 if lane == right else 2], _LINE
            else:
                mark = "│" if holder else "─" if left < lane < right else " ", _LINE
            cells.append([mark, ("─" if left <= lane < right else " ", _LINE)])
        for lane in (*ending, own):
            self._lanes[lane] = None
            self._used_in_wave.add(lane)
        self._lanes[own] = task.id if task.id in self._last_dependent else None
        return cells

    def _free_lane(self, avoiding: set[int]) -> int:
        lane = next((lane for lane, holder in enumerate(self._lanes) if not holder and lane not in avoiding), None)
        if lane is None:
            self._lanes.append(None)
        return len(self._lanes) - 1 if lane is None else lane
