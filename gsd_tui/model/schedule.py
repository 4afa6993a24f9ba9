"""Which of a batch's ready tasks start next."""

from collections.abc import Sequence

from gsd_tui.model.batch import BatchTask
from gsd_tui.model.paths import folders_of, is_glob, is_under, matches


def next_tasks(
    tasks: Sequence[BatchTask], ready: Sequence[BatchTask], at_work: Sequence[BatchTask], room: int
) -> list[BatchTask]:
    """Those that the longest chain of others waits for go first. Tasks whose files overlap go in the plans' order."""
    free = [task for at, task in enumerate(ready) if not any(overlap(task, other) for other in (*at_work, *ready[:at]))]
    chains = _chain_lengths(tasks)
    return sorted(free, key=lambda task: -chains[task.id])[: max(room, 0)]


def overlap(one: BatchTask, other: BatchTask) -> bool:
    return any(_may_meet(mine, theirs) for mine in one.files for theirs in other.files)


def _may_meet(one: str, other: str) -> bool:
    """Letter case is ignored, as it is by the disks of most laptops."""
    one, other = sorted((one.casefold(), other.casefold()), key=is_glob)
    if is_glob(one):
        one, other = _fixed_start(one), _fixed_start(other)
        return one.startswith(other) or other.startswith(one)
    if is_glob(other):
        # A plain path may be a folder, on the way to what the glob matches.
        return any(matches(one, start) for start in (other, *folders_of([other])))
    return is_under(one, other) or is_under(other, one)


def _fixed_start(pattern: str) -> str:
    return pattern.partition("*")[0].partition("?")[0]


def _chain_lengths(tasks: Sequence[BatchTask]) -> dict[str, int]:
    """`tasks` are in the plans' order, in which each comes after its dependencies."""
    lengths = dict.fromkeys((task.id for task in tasks), 1)
    for task in reversed(tasks):
        for dependency in task.after:
            lengths[dependency] = max(lengths.get(dependency, 1), lengths[task.id] + 1)
    return lengths
