"""From the `depends_on` words of a phase's plans to task ids and waves."""

import re
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from gsd_tui.layouts.gsd.names import ArtifactName
from gsd_tui.model.ids import PHASE_ID, padded, phase_id
from gsd_tui.model.patterns import deferred

_TOKEN = deferred(rf"(?:plan )?(?:({PHASE_ID})-)?P?(\d{{1,9}}[a-z]?)(?![\w.])", re.IGNORECASE)
_NOTHING = {"none", "null", "nothing", "n/a", "-"}


class Resolver:
    def __init__(self, phase: str, plans: Mapping[str, ArtifactName]) -> None:
        self._phase = phase
        self._by_stem = {spelling.lower(): task for task, name in plans.items() for spelling in (task, name.stem)}
        self._by_number = {name.number: task for task, name in reversed(list(plans.items()))}

    def resolve(self, token: str) -> str | None:
        """A task id, of this phase or another; empty for a word that means no dependency; None if it names nothing."""
        token = re.sub(r"(-PLAN)?(\.md)?$", "", token.rpartition("/")[2], flags=re.IGNORECASE)
        if token.lower() in _NOTHING:
            return ""
        if token.lower() in self._by_stem:
            return self._by_stem[token.lower()]
        phase, dot, number = token.rpartition(".")
        match = _TOKEN.match(f"{phase}-{number}" if dot and phase_id(phase) == self._phase else token)
        if match is None:
            return None
        if match[1] and phase_id(match[1]) != self._phase:
            return f"{padded(match[1])}-{padded(match[2])}"
        return self._by_number.get(phase_id(match[2]))


def waves(depends_on: Mapping[str, Sequence[str]], first: int) -> tuple[dict[str, int], list[str]]:
    """The wave of every task that no cycle holds up, and one cycle if there is any."""
    graph = {task: [other for other in others if other in depends_on] for task, others in depends_on.items()}
    sorter = TopologicalSorter(graph)
    cycle: list[str] = []
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1]
    found: dict[str, int] = {}
    while ready := sorter.get_ready():
        found |= {task: max((found[other] + 1 for other in graph[task]), default=first) for task in ready}
        sorter.done(*ready)
    return found, cycle
