"""Looking in the code for a plan's artifacts and key links."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from gsd_tui.layouts.verification_format import Promises
from gsd_tui.markdown.document import split_lines
from gsd_tui.model.assessment import Check, Result, Subject
from gsd_tui.model.code_smells import Smell, findings, is_stub
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.must_haves import Artifact, Link, leading_path
from gsd_tui.model.paths import in_project, is_denied, is_glob, is_under, matches, normalised
from gsd_tui.model.text import counted
from gsd_tui.model.work import TaskSpec
from gsd_tui.runners.patterns import UnusablePattern, first_match
from gsd_tui.services.proof.must_haves import has_word, searchable, shortfalls, without_comments
from gsd_tui.services.workspace import Workspace

# A plan may also ask for a text that belongs in a comment, such as a decision's number.
_IS_CODE = re.compile(r"^(?:def|class|function|func|fn|export|const|import)\b|^[\w.]+\(")


class Code:
    """The project's files, under the names that the plans of one phase use for them."""

    def __init__(self, workspace: Workspace, plans: Sequence[Promises]) -> None:
        self._workspace = workspace
        self._files = workspace.files
        self._plans = plans
        self._listed = {in_project(workspace.root, name)[0] for plan in plans for name in plan.spec.files}
        self._deleted = [in_project(workspace.root, name)[0] for plan in plans for name in plan.spec.deletes]

    def paths(self) -> set[str]:
        """Every file that the plans speak of."""
        found: set[str] = set()
        for plan in self._plans:
            ends = (end for link in plan.links for end in (link.source, link.target))
            named = map(self._located, (*(artifact.path for artifact in plan.artifacts), *ends))
            found.update(self._expanded(plan, *plan.spec.files), self._expanded(plan, *filter(None, named)))
        return found

    def artifact(self, plan: Promises, artifact: Artifact) -> Check:
        path = self._located(artifact.path)
        claim = _demands(artifact) if artifact.wording == artifact.path else artifact.wording
        check = Check(Subject.ARTIFACT, claim, plan.task.id, path=path)
        if not path and not _is_surely_a_path(artifact):
            return check.found(Result.UNCHECKED, "it names no file of the project")
        path = path or in_project(self._files.root, artifact.path)[0]
        if normalised(path) is None:
            return check.found(Result.OPEN, "it lies outside the project, so it was not read")
        try:
            return check._replace(path=path).found(*self._inspected(plan, artifact, path))
        except UnreadableFile as error:
            return check.found(Result.OPEN, f"it {error.reason}")
        except UnusablePattern as error:
            return check.found(Result.OPEN, f"the text to look for is not there as written, and {error}")

    def link(self, plan: Promises, link: Link) -> Check:
        source, target = self._located(link.source), self._located(link.target)
        check = Check(Subject.LINK, link.wording, plan.task.id, path=source)
        named = leading_path(link.source)
        if not source and "/" in named and (path := normalised(named)):
            if self._is_deleted(path):
                return check.found(Result.UNCHECKED, f"a plan of this phase deletes {path}")
            return check._replace(path=path).found(Result.FAILED, f"{path} is missing")
        if not source and not (target and link.pattern):
            return check.found(Result.UNCHECKED, "it names no file to look in")
        try:
            if not link.pattern:
                return check.found(*self._mentioned(plan, link, source, target))
            return check.found(*self._matched(plan, link.pattern, source, target))
        except UnreadableFile as error:
            return check.found(Result.OPEN, error.message)
        except UnusablePattern as error:
            return check.found(Result.OPEN, f"`{link.pattern}` {error}")

    def _located(self, wording: str) -> str:
        """The path that the words are or start with, if it is there. A short name may stand for one listed file."""
        for name in filter(None, (wording, leading_path(wording))):
            path = in_project(self._files.root, name)[0]
            if normalised(path) not in (None, ".") and (
                self._files.exists(path) or (is_glob(path) and " " not in path)
            ):
                return path
            alike = [listed for listed in self._listed if listed.endswith(f"/{path}") and self._files.exists(listed)]
            if len(alike) == 1:
                return alike[0]
        return ""

    def _expanded(self, plan: Promises, *names: str) -> list[str]:
        """The files behind paths, folders and globs, by the rules of the task loop."""
        context = self._workspace.layout.tasks.context(
            self._files, plan.task, TaskSpec((), files=names), "none", save=False
        )
        return [path for path in context.files if self._files.exists(path)]

    def _texts(self, plan: Promises, path: str) -> Iterator[tuple[str, str]]:
        if is_denied(path, named=True):
            raise UnreadableFile(path, "is a denied path, so it was not read")
        is_many = is_glob(path) or self._files.is_folder(path)
        for file in self._expanded(plan, path) if is_many else filter(None, [path]):
            if (text := self._files.read_text(file)) is not None:
                yield file, searchable(text)

    def _is_deleted(self, path: str) -> bool:
        return any(is_under(path, deleted) or matches(path, deleted) for deleted in self._deleted)

    def _inspected(self, plan: Promises, artifact: Artifact, path: str) -> tuple[Result, str]:
        texts = dict(self._texts(plan, path))
        if not texts:
            if artifact.may_be_gone or self._is_deleted(path):
                return Result.UNCHECKED, "it is gone, as planned"
            return Result.FAILED, "it holds no file" if self._files.is_folder(path) else "it is missing"
        text = "\n".join(texts.values())
        if faults := list(_unfinished(texts)):
            return Result.FAILED, "; ".join(faults)
        # Honest work often misses a must-have by the letter, as when `contains` holds prose.
        if misses := _misses(artifact, texts):
            return Result.OPEN, f"the file is there and is no stub, but {'; '.join(misses)}"
        marks = [(file, mark) for file, content in texts.items() for mark in findings(file, content)]
        size = counted(len(texts), "file") if path not in texts else counted(len(split_lines(text)), "line")
        return Result.HOLDS, size + "".join(f"; {mark.smell} at {file}:{mark.line}" for file, mark in marks[:3])

    def _matched(self, plan: Promises, pattern: str, source: str, target: str) -> tuple[Result, str]:
        if place := self._place(plan, pattern, source):
            return Result.HOLDS, f"`{pattern}` matches at {place}"
        # A function's name is in the file that defines it whether or not anything calls it.
        if place := self._place(plan, pattern, target):
            return Result.OPEN, f"`{pattern}` matches only in the target, at {place}"
        if not source:
            return Result.OPEN, f"`{pattern}` is not in {target}, and the source is no file"
        if any(_unfinished(dict(self._texts(plan, source)))):
            return Result.FAILED, f"`{pattern}` matches nothing in {source}, which is unfinished"
        return Result.OPEN, f"`{pattern}` matches nothing in {source}"

    def _place(self, plan: Promises, pattern: str, path: str) -> str:
        for file, text in self._texts(plan, path):
            offset = text.index(pattern) if pattern in text else first_match(pattern, text)
            if offset is not None:
                return f"{file}:{len(split_lines(text[:offset] + '.'))}"
        return ""

    def _mentioned(self, plan: Promises, link: Link, source: str, target: str) -> tuple[Result, str]:
        name = PurePosixPath(target).stem if target else link.target
        if name and any(has_word(text, name) for _, text in self._texts(plan, source)):
            return Result.HOLDS, f"{source} names {name}"
        if target:
            return Result.OPEN, f"it has no pattern, and {source} does not name {name}"
        if "/" in leading_path(link.target) and not link.target.startswith("/"):
            return Result.FAILED, f"{leading_path(link.target)} is missing"
        return Result.UNCHECKED, "it has no pattern to look for"


def _demands(artifact: Artifact) -> str:
    """In full, since a gap's wording becomes the acceptance text of the plan that closes it."""
    demands = [f"{artifact.path} is more than a stub"]
    demands += [f"has at least {counted(artifact.min_lines, 'line')}"] if artifact.min_lines else []
    for verb, texts in (("contains", artifact.contains), ("lacks", artifact.lacks), ("exports", artifact.exports)):
        demands += [f"{verb} " + ", ".join(f"`{text}`" for text in texts)] if texts else []
    return " and ".join(demands)


def _is_surely_a_path(artifact: Artifact) -> bool:
    """`Login.update` at the start of a sentence is none, and nor is a `path` of "no new files"."""
    if artifact.wording != artifact.path:
        return "/" in artifact.path
    is_prose = " " in artifact.path and not (leading_path(artifact.path) or PurePosixPath(artifact.path).suffix)
    return not is_prose and artifact.path.lower() not in ("none", "n/a")


def _unfinished(texts: dict[str, str]) -> Iterator[str]:
    if all(is_stub(file, text) for file, text in texts.items()):
        yield "it is only a stub"
    for file, text in texts.items():
        if conflict := next((mark for mark in findings(file, text) if mark.smell is Smell.CONFLICT), None):
            yield f"{file}:{conflict.line} has a {conflict.smell}"


def _misses(artifact: Artifact, texts: dict[str, str]) -> list[str]:
    if missed := list(shortfalls(artifact, "\n".join(texts.values()))):
        return missed
    wanted = artifact._replace(min_lines=0, lacks=(), contains=tuple(filter(_IS_CODE.search, artifact.contains)))
    code = (without_comments(file, text) for file, text in texts.items() if wanted.contains or wanted.exports)
    return [f"{miss} outside comments" for miss in shortfalls(wanted, "\n".join(code))]
