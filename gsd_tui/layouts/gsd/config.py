"""What config.json says. `status` reads it, so this does without pydantic."""

import json
from typing import Any, NamedTuple

from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.ids import phase_id
from gsd_tui.model.paths import normalised
from gsd_tui.model.text import shortened
from gsd_tui.store.files import ProjectFiles

_REPAIR = "Repair the file and try again."
_SWITCH_WORDS = {"true": True, "yes": True, "on": True, "1": True}
_SWITCH_WORDS |= {"false": False, "no": False, "off": False, "0": False}


class Workflow(NamedTuple):
    research: bool
    nyquist_validation: bool
    pattern_mapper: bool
    security_enforcement: bool
    skip_discuss: bool


class Intel(NamedTuple):
    enabled: bool


class _Found(NamedTuple):
    path: str
    key: str
    value: Any


class Config:
    """A key is checked when it is asked for, so a fault in one stops only what depends on it.

    Most keys have an older spelling at the top level. As in GSD, that one comes first, and `null` means the default.
    """

    def __init__(self, files: ProjectFiles, layers: dict[str, dict[str, Any]]) -> None:
        self._files = files
        self._layers = layers

    @property
    def project_code(self) -> str | None:
        return self.text("project_code") or None

    @property
    def has_own_id_scheme(self) -> bool:
        convention = self.text("phase_id_convention")
        return convention in ("milestone-prefixed", "bracket") or self.text("phase_naming") == "custom"

    @property
    def runtime(self) -> str:
        return self.text("runtime").lower()

    @property
    def workflow(self) -> Workflow:
        switches = (self.switch(name, f"workflow.{name}", default=name != "skip_discuss") for name in Workflow._fields)
        return Workflow(*switches)

    @property
    def intel(self) -> Intel:
        return Intel(self.switch("intel.enabled", default=False))

    @property
    def max_jobs(self) -> int | None:
        """`parallelization` is a switch, or an object with switches and a limit."""
        found = self._first("parallelization")
        if found is None or not isinstance(found.value, dict):
            return None if self.switch("parallelization", default=True) else 1
        if not all(self.switch(f"parallelization.{name}", default=True) for name in ("enabled", "plan_level")):
            return 1
        return self.number("parallelization.max_concurrent_agents")

    @property
    def sub_repos(self) -> tuple[str, ...]:
        named = self.texts("sub_repos", "planning.sub_repos")
        if not named and self.switch("multiRepo", default=False):
            named = [entry.name for entry in self._files.entries(".") if self._files.exists(f"{entry.path}/.git")]
        return tuple(path for name in named if (path := normalised(name)) and path != ".")

    def commits_planning(self, phase: str | None) -> bool:
        """What is once in git cannot be made private again, so where two spellings disagree, the no wins."""
        by_phase = self._first("phase_commit_docs")
        for spelling, value in by_phase.value.items() if by_phase and isinstance(by_phase.value, dict) else ():
            if by_phase and value is not None and phase_id(spelling) == phase:
                return _as_switch(_Found(by_phase.path, f"{by_phase.key}.{spelling}", value))
        said = self._said("commit_docs", "planning.commit_docs")
        if not said:
            return not self.switch("multiRepo", default=False)
        # GSD commits nothing under a `null` here.
        return all(found.value is not None and _as_switch(found) for found in said if found.path == said[0].path)

    def switch(self, *spellings: str, default: bool) -> bool:
        found = self._first(*spellings)
        return default if found is None else _as_switch(found)

    def text(self, *spellings: str) -> str:
        found = self._first(*spellings)
        if found and not isinstance(found.value, str) and found.value is not False:
            raise _fault(found, "a text")
        return (found.value or "").strip() if found else ""

    def texts(self, *spellings: str) -> list[str]:
        found = self._first(*spellings)
        if found is None:
            return []
        values = found.value if isinstance(found.value, list) else [found.value]
        if not all(isinstance(value, str) for value in values):
            raise _fault(found, "a list of texts")
        return values

    def number(self, *spellings: str) -> int | None:
        found = self._first(*spellings)
        if found and not (str(found.value).isdecimal() and len(str(found.value)) < 10):
            raise _fault(found, "a whole number")
        return int(found.value) or None if found else None

    def _first(self, *spellings: str) -> _Found | None:
        return next((found for found in self._said(*spellings) if found.value is not None), None)

    def _said(self, *spellings: str) -> list[_Found]:
        said = []
        for path, data in self._layers.items():
            for key in spellings:
                section, _, name = key.rpartition(".")
                holder = data.get(section) if section else data
                if isinstance(holder, dict) and name in holder:
                    said.append(_Found(path, key, holder[name]))
        return said


def read_config(files: ProjectFiles, root: str) -> Config:
    """A workstream's own keys override those at the top."""
    texts = {path: files.read_text(path) for path in (f"{root}/config.json", f"{FOLDER}/config.json")}
    return Config(files, {path: _parsed(path, text) for path, text in texts.items() if text is not None})


def _parsed(path: str, text: str) -> dict[str, Any]:
    try:
        data = json.loads(text.removeprefix("\ufeff").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise UnreadableFile(path, f"not valid JSON: {error}", _REPAIR) from error
    if not isinstance(data, dict):
        raise UnreadableFile(path, "it should be an object", _REPAIR)
    return data


def _as_switch(found: _Found) -> bool:
    value = _SWITCH_WORDS.get(str(found.value).strip().lower())
    if value is None:
        raise _fault(found, "true or false")
    return value


def _fault(found: _Found, wanted: str) -> UnreadableFile:
    reason = f"{found.key} is {shortened(json.dumps(found.value), 60)}, but should be {wanted}"
    return UnreadableFile(found.path, reason, _REPAIR)
