"""Whether a file has a test, from its own folder and the test folders above it, with no scan of the repository."""

import re
from functools import cache

from gsd_tui.layouts.reading import Reading
from gsd_tui.model.paths import is_denied
from gsd_tui.runners.specs import (
    TEST_FOLDERS,
    SpecIndex,
    folded,
    folders_above,
    is_spec,
    is_test_file,
    language_of,
    names_of,
)
from gsd_tui.store.files import ProjectFiles

_NEEDS_NO_TEST = re.compile(
    r"(?:^|/)(?:__init__|__main__|setup)\.py$|\.(?:config|setup|stories|d)\.\w+$|(?:^|/)mix\.exs$"
    r"|(?:^|/)(?:migrations|config)/"
)
_IMPORT = re.compile(r"^[ \t]*(?:import|from|use|alias|defmodule|\} from)\b.*|\b(?:require|import) ?\(.*", re.MULTILINE)
_WORD = re.compile(r"[^\W_][\w-]*")


class NearbyTests:
    """A file has a test if a task would find one named after it, or if one nearby imports it."""

    def __init__(self, files: ProjectFiles) -> None:
        self._reading = Reading(files)
        self._specs_in = cache(self._listed_specs)
        self._seen_from = cache(self._gathered)

    def lacks_test(self, path: str, text: str) -> bool:
        language = language_of(path)
        if language is None or is_test_file(path) or _NEEDS_NO_TEST.search(path) or "#[cfg(test)]" in text:
            return False
        index, imported = self._seen_from(path.rpartition("/")[0], language)
        if language == "go":
            # A package's tests see all of its files, and name none of them.
            return not index.neighbours(path)
        return not index.namesakes(path) and names_of(path).isdisjoint(imported)

    def _gathered(self, folder: str, language: str) -> tuple[SpecIndex, set[str]]:
        """The specs that are near a folder, and the names that they import."""
        above = folders_above(f"{folder}/." if folder else ".")
        specs = [spec for each in above for spec in self._specs_in(each) if language_of(spec) == language]
        return SpecIndex(specs), {name for spec in specs for name in self._reading.parsed(spec, _imported) or ()}

    def _listed_specs(self, folder: str) -> list[str]:
        paths: list[str] = []
        for entry in self._reading.entries(folder or "."):
            if entry.is_folder and entry.name in TEST_FOLDERS:
                paths += self._reading.files.walk(entry.path)
            elif not is_denied(entry.name):
                paths.append(entry.path)
        return list(filter(is_spec, paths))


def _imported(text: str) -> set[str]:
    return {folded(word) for line in _IMPORT.findall(text) for word in _WORD.findall(line)}
