"""Which files are tests, and which of them lie nearest to a changed file, from paths alone."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gsd_tui.model.paths import is_denied, is_package_file

MAX_SPECS = 30

_LANGUAGES = {
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro"), "javascript"),
    **dict.fromkeys(("ex", "exs", "heex"), "elixir"),
    **dict.fromkeys(("java", "kt"), "jvm"),
    "py": "python",
    "go": "go",
    "rs": "rust",
    "rb": "ruby",
    "php": "php",
    "dart": "dart",
}
_SPEC_NAME = re.compile(
    r".+[._-](?:test|spec)\.[cm]?[jt]sx?|test_.+\.py|tests\.py|.+_test\.(?:py|go|exs|rb|dart)|.+_spec\.rb"
    r"|.+Tests?\.(?:java|kt|php)"
)
_SPEC_BY_FOLDER = re.compile(r"(?:^|/)(?:__tests__/.+\.[cm]?[jt]sx?|test/[^/]+\.[cm]?[jt]s|tests/[^/]+(?:/main)?\.rs)$")
_SUPPORT = re.compile(r"(?:^|/)(?:__mocks__|(?:__)?fixtures(?:__)?|testdata)/|\.d\.ts$")
_HELPER = re.compile(r"(?:^|/)(?:_(?!_tests__)|(?:test-?)?(?:helpers?|utils?|setup|support|common)[./])", re.IGNORECASE)
_AFFIX = re.compile(r"^test_|[_-](?:test|spec)$|Tests?$")
TEST_FOLDERS = ("test", "tests", "__tests__", "spec", "specs", "e2e")
_KINDS_OF_TEST = ("unit", "integration")
_FIXTURE = re.compile(
    rf"(?:^|/)(?:{'|'.join(TEST_FOLDERS)}|__mocks__|(?:__)?fixtures(?:__)?|testdata|__snapshots__|androidTest)/"
    r"|\.(?:snap|ambr|golden)$|(?:^|/)(?:test[_-]?(?:utils?|helpers?|setup)|setupTests)\.\w+$|[._-](?:test|spec)\.\w+$"
)
_RUNNER_CONFIG = re.compile(
    r"conftest\.py|\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|\.mocharc.*|\.rspec|phpunit\.xml.*|bunfig\.toml"
    r"|(?:vitest|jest|playwright|cypress|karma|ava)(?:\.[\w-]+)*\.(?:config|conf|setup|workspace)(?:\.[\w-]+)+"
    r"|nextest\.toml"
)
_SOURCE_FOLDERS = {"src", "lib", "app", "main", "java", "kotlin"}
# These need a browser and a server, so they are run only when they changed themselves.
_END_TO_END = re.compile(r"(?:^|[/.])(?:e2e|cypress|playwright)[/.-]")
_NAMED_BY_FOLDER = {"index", "__init__", "mod", "page", "layout", "route"}


class _Place(NamedTuple):
    """`trail` is the folder without the names in which a source tree and its mirror differ."""

    path: str
    stem: str
    trail: tuple[str, ...]


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(posixpath.splitext(path)[1][1:])


def is_spec(path: str) -> bool:
    # Every pattern needs one of these words, and most of a large project's paths have none.
    if not ("test" in path or "Test" in path or "spec" in path) or _SUPPORT.search(path):
        return False
    by_folder = _SPEC_BY_FOLDER.search(path)
    return bool(_SPEC_NAME.fullmatch(posixpath.basename(path)) or (by_folder and not _HELPER.search(by_folder[0])))


def is_runner_config(path: str) -> bool:
    """A file that is there only to tell a test runner what to run, and how."""
    return bool(_RUNNER_CONFIG.fullmatch(posixpath.basename(path)))


def is_test_file(path: str) -> bool:
    """A spec, or its fixture, helper, snapshot or configuration."""
    is_prose = path.endswith(".md") and not _SUPPORT.search(path)
    return is_spec(path) or is_runner_config(path) or (bool(_FIXTURE.search(path)) and not is_prose)


def in_test_folder(path: str) -> bool:
    return not set(TEST_FOLDERS).isdisjoint(path.split("/")[:-1])


def folders_above(path: str) -> list[str]:
    """Nearest first, down to the root, which is the empty string."""
    names = path.split("/")
    return ["/".join(names[:depth]) for depth in reversed(range(len(names)))]


def nearest_specs(changed: Sequence[str], project_paths: Sequence[str]) -> list[str]:
    """Changed specs, then specs named after a changed file, then its neighbours. A Rust file is its own spec."""
    present = set(project_paths)
    index = SpecIndex(project_paths)
    own, named, near = [], [], []
    for path in sorted(path for path in changed if not is_denied(path)):
        if is_spec(path) or language_of(path) == "rust":
            own += [path] if path in present else []
        if not is_spec(path):
            namesakes = index.namesakes(path)
            named += namesakes
            near += index.neighbours(path) if not namesakes or language_of(path) == "go" else []
    return list(dict.fromkeys(own + named + near))[:MAX_SPECS]


class SpecIndex:
    def __init__(self, project_paths: Sequence[str]) -> None:
        self._packages = {posixpath.dirname(p) for p in project_paths if is_package_file(p.rpartition("/")[2])}
        self._specs: dict[tuple[str, str | None], list[_Place]] = defaultdict(list)
        self._neighbours: dict[tuple[str, str | None], list[str]] = {}
        for path in sorted(project_paths):
            if is_spec(path) and not is_denied(path) and not _END_TO_END.search(path):
                self._specs[self._scopes(path)[0], language_of(path)].append(_place(path))

    def _scopes(self, path: str) -> list[str]:
        """The packages that hold the path, nearest first. In Go each folder is one, and sees no other's tests."""
        folders = folders_above(path)
        return folders[:1] if language_of(path) == "go" else [f for f in folders if f in self._packages or not f]

    def _candidates(self, path: str) -> list[_Place]:
        # A style sheet beside a component is covered by the component's spec.
        language = "javascript" if path.endswith((".css", ".scss", ".html")) else language_of(path)
        return next(filter(None, (self._specs.get((scope, language)) for scope in self._scopes(path))), [])

    def namesakes(self, path: str) -> list[str]:
        source = _place(path)
        stems = names_of(path)
        found = [spec for spec in self._candidates(path) if spec.stem in stems]
        mirrored = [spec for spec in found if _mirrors(spec, source)]
        if not mirrored and source.stem not in _NAMED_BY_FOLDER:
            mirrored = [spec for spec in found if {"test", "tests", "spec"}.intersection(spec.path.split("/"))]
        return _closest(mirrored, source)

    def neighbours(self, path: str) -> list[str]:
        key = (posixpath.dirname(path), language_of(path))
        if key not in self._neighbours:
            self._neighbours[key] = _closest(self._candidates(path), _place(path))[:MAX_SPECS] if key[1] else []
        return self._neighbours[key]


def names_of(path: str) -> set[str]:
    """What a test of the file may be named after, or import."""
    source = _place(path)
    return {source.stem, *(source.trail[-1:] if source.stem in _NAMED_BY_FOLDER else ())}


def _place(path: str) -> _Place:
    *folders, name = path.split("/")
    stem = _AFFIX.sub("", name.removeprefix("+").partition(".")[0])
    mirrored = {*TEST_FOLDERS, *_KINDS_OF_TEST, *_SOURCE_FOLDERS}
    trail = (folded(folder) for folder in folders if folder not in mirrored)
    return _Place(path, folded(stem) if stem != "__init__" else stem, tuple(trail))


def folded(name: str) -> str:
    """`UserCard`, `user-card` and `user_card` are one name."""
    return name.lower().replace("-", "").replace("_", "")


def _mirrors(spec: _Place, source: _Place) -> bool:
    remaining = iter(source.trail)
    return all(name in remaining for name in spec.trail)


def _closest(specs: list[_Place], source: _Place) -> list[str]:
    def closeness(spec: _Place) -> tuple[int, bool]:
        if _mirrors(spec, source):
            return len(spec.trail), True
        return len(posixpath.commonprefix([spec.trail, source.trail])), False

    best = max(map(closeness, specs), default=None)
    return [spec.path for spec in specs if closeness(spec) == best]
