"""Whether a file has a test, from its own folder and the test folders above it, with no scan of the repository."""

import re
from functools import cache

from gsd_tui.layouts.reading import Reading
from gsd_tui.model.paths import is_denied
from gsd_tui.runners.specs import folders_above, is_spec, language_of
from gsd_tui.store.files import ProjectFiles

_TEST_FOLDERS = ("tests", "test", "__tests__", "spec", "specs", "e2e")
_NEEDS_NO_TEST = re.compile(
    r"(?:^|/)(?:__init__|__main__|conftest|setup)\.py$|\.(?:config|setup|stories|d)\.\w+$|(?:^|/)mix\.exs$"
    rf"|(?:^|/)(?:{'|'.join(_TEST_FOLDERS)}|migrations|config|fixtures|__mocks__)/"
)
_NAMED_BY_FOLDER = ("index", "mod", "page", "layout", "route", "server")
_IMPORT = re.compile(r"^[ \t]*(?:import|from|use|alias|defmodule|\} from)\b.*|\b(?:require|import) ?\(.*", re.MULTILINE)
_WORD = re.compile(r"[^\W_][\w-]*")


class NearbyTests:
    def __init__(self, files: ProjectFiles) -> None:
        self._reading = Reading(files)
        self._subjects_near = cache(self._subjects)

    def lacks_test(self, path: str, text: str) -> bool:
        language = language_of(path)
        if language is None or is_spec(path) or _NEEDS_NO_TEST.search(path) or "#[cfg(test)]" in text:
            return False
        folders = folders_above(path)
        if language == "go":
            # A package's tests see all of its files, and name none of them.
            return not self._subjects_near(folders[0], language)
        stem = _folded(path.rpartition("/")[2].lstrip("+").partition(".")[0])
        names = {stem, _folded(folders[0].rpartition("/")[2])} if stem in _NAMED_BY_FOLDER else {stem}
        return all(names.isdisjoint(self._subjects_near(folder, language)) for folder in folders)

    def _subjects(self, folder: str, language: str) -> set[str]:
        """The names that the tests in a folder, and in its test folders, carry or import."""
        paths: list[str] = []
        for entry in self._reading.entries(folder or "."):
            if entry.is_folder and entry.name in _TEST_FOLDERS:
                paths += self._reading.files.walk(entry.path)
            elif not is_denied(entry.name):
                paths.append(entry.path)
        found: set[str] = set()
        for path in paths:
            if is_spec(path) and language_of(path) == language:
                found.add(_folded(re.sub(r"^\+|^test_|[_-](?:test|spec)$|Tests?$", "", _stem(path))))
                found.update(self._reading.parsed(path, _imported) or ())
        return found


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def _imported(text: str) -> set[str]:
    return {_folded(word) for line in _IMPORT.findall(text) for word in _WORD.findall(line)}


def _folded(name: str) -> str:
    return re.sub("[_-]", "", name).lower()
