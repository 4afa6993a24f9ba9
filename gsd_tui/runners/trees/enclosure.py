"""Starting commands in a tree as if it were the project: at its path, and with its installed packages."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from gsd_tui.runners.isolation.bubblewrap import Bubblewrap, Unavailable
from gsd_tui.runners.isolation.copying import is_below_link, is_real_folder, names_in, remove_tree
from gsd_tui.runners.isolation.history import Repository
from gsd_tui.runners.isolation.places import Site
from gsd_tui.runners.programs import absolute_search_path
from gsd_tui.runners.trees import packages
from gsd_tui.runners.trees.redirecting import Redirection

# Under bubblewrap no edit may reach the real project through a hard link. Nobody edits a binary of this size.
_LINKED_UNDER_BUBBLEWRAP_FROM_BYTES = 1 << 20
# A daemon, such as Docker's or Gradle's, lives outside the mount. Given the project's path, it would test the project.
_DAEMON_FILE = re.compile(
    r"(docker-)?compose.*\.ya?ml|Dockerfile.*|gradlew|(build|settings)\.gradle.*|nx\.json|MODULE\.bazel|\.watchmanconfig"
)

Layers = Mapping[str, Sequence[Path]]


class Enclosure:
    """With bubblewrap the tree is mounted over the project. Without it, paths into the project are redirected.

    `sources` gives, for each folder of packages, where it is and any layer above that. `aliases` are other folders
    whose paths stand for the project.
    """

    def __init__(
        self, site: Site, repository: Repository | None, sources: Layers, aliases: Iterable[Path], *, confined: bool
    ) -> None:
        self.site = site
        self.sources = sources
        self._confined = confined
        self.unavailable: Unavailable | None = None
        self.has_overlays = False
        self._bubblewrap: Bubblewrap | None = None
        try:
            if confined or not any(map(_DAEMON_FILE.fullmatch, names_in(site.root))):
                self._bubblewrap = self._working(Bubblewrap(site, repository, confined=confined))
        except Unavailable as reason:
            self.unavailable = reason
        self.redirection = None if self._bubblewrap else Redirection([site.root, *aliases], site.path)
        self.cwd = site.root if self._bubblewrap else site.path

    def _working(self, bubblewrap: Bubblewrap) -> Bubblewrap:
        # With no packages, a folder of our own shows whether overlays work, for whatever else may be mounted.
        overlays = self._lacking() or {".git/overlay": [self.site.outbox]}
        try:
            bubblewrap.check(overlays)
            self.has_overlays = True
        except Unavailable:
            bubblewrap.check({})
        return bubblewrap

    def _lacking(self) -> dict[str, Sequence[Path]]:
        """The folders of packages that the tree has a place for, and no mirror of."""
        tree, lacking = self.site.path, {}
        for folder, layers in self.sources.items():
            place = tree / folder
            if place.parent.is_dir() and not is_below_link(tree, folder) and layers[0].is_dir():
                if not (is_real_folder(place) and names_in(place)):
                    lacking[folder] = layers
                if not is_real_folder(place):
                    remove_tree(place)
        return lacking

    def wrapper(self, overlays: Layers | None = None, shared: Iterable[str] = ()) -> list[str]:
        """Supplies the packages, and gives what goes before a command. `overlays` and `shared` are more to mount."""
        lacking = self._lacking()
        if not self.has_overlays:
            linked_from = _LINKED_UNDER_BUBBLEWRAP_FROM_BYTES if self._bubblewrap else 0
            for folder, layers in lacking.items():
                remove_tree(self.site.path / folder)
                packages.mirror(layers[0], self.site.path / folder, self.redirection, linked_from)
        mounted = {**lacking, **(overlays or {})} if self.has_overlays else {}
        return self._bubblewrap.wrapper(mounted, shared) if self._bubblewrap else []

    def environment(self) -> dict[str, str]:
        """What is added to the user's."""
        added = self.redirection.environment() if self.redirection else {}
        # An implementer might install into it, which would point the owner's virtualenv at the copy.
        if self.redirection and not self._confined and (found := packages.virtualenv_by_path(self.site.root)):
            added |= {} if "VIRTUAL_ENV" in os.environ else {"VIRTUAL_ENV": str(found)}
        whole = {**os.environ, **added}
        if self.redirection and (editable := packages.editable_sources(self.site.root, self.sources, whole)):
            paths = [*(str(self.site.path / source) for source in editable), *filter(None, [whole.get("PYTHONPATH")])]
            added["PYTHONPATH"] = os.pathsep.join(paths)
        return added | {
            "PATH": absolute_search_path(whole.get("PATH", os.defpath)),
            "PWD": str(self.cwd),
            "GIT_CEILING_DIRECTORIES": str(self.cwd.parent),
        }
