"""A draft of one of the documents in the table of kinds."""

import posixpath
import re
from collections.abc import Iterator
from datetime import date

from gsd_tui.layouts.draft_format import Fault, Subject, blank, has_blank, is_placeholder
from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.drafts.kinds import KINDS, VALIDATION_SECTION, Check, DocumentKind, Place
from gsd_tui.layouts.gsd.drafts.places import document_path, documents, drafts_folder, planner_guard
from gsd_tui.layouts.gsd.edits.folders import phase_folder
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.gsd.requirement_ids import REQUIREMENT_ID
from gsd_tui.layouts.outline import inert_lines, same_words
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import scalar
from gsd_tui.markdown.inline import as_text
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.drafts import DraftDocument
from gsd_tui.model.diagnosis import Advice
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.store.files import ProjectFiles

_QUOTED = re.compile(r"`([^`\n]{1,300})`")
_CHECK_WORDS = {
    Check.NAMES_REQUIREMENTS: "It names every requirement of the phase.",
    Check.QUOTES_A_COMMAND: "It gives the test command in backticks.",
    Check.CITES_A_REAL_FILE: "It cites files of this project by their paths, in backticks. Cite only what exists.",
}


class DocumentDraft(Subject):
    def __init__(
        self, files: ProjectFiles, root: str, project: Project, kind: DocumentKind, phase: Phase | None
    ) -> None:
        self._root, self._project, self._kind, self._phase = root, project, kind, phase
        word = posixpath.basename(kind.file).removesuffix(".md")
        self._folder = phase_folder(files, root, phase) if phase else posixpath.dirname(f"{FOLDER}/{kind.file}")
        if phase:
            self.target = document_path(files, self._folder, phase, word)
        else:
            known = (entry.path for entry in files.entries(self._folder) if entry.name.upper() == f"{word}.MD")
            self.target = next(known, f"{FOLDER}/{kind.file}")
        self.name = posixpath.basename(self.target)
        owner = root if phase else FOLDER
        self.draft_path = f"{drafts_folder(owner)}/{word.lower()}{f'_{phase.id}' if phase else ''}.md"
        self.guard = planner_guard(owner, self.target)

    def compose(self, files: ProjectFiles, guidance: str) -> str:
        given = self._by_section(guidance)
        if (existing := files.read_text(self.target)) is not None:
            return _added_to(Document(existing), given)
        lines = self._head()
        for heading, what in self._sections(files).items():
            body = [*self._derived(files, "\n".join(given.get(heading, ()))), *given.get(heading, ())]
            lines += [f"## {heading}", "", *(body or [blank(what)]), ""]
        return "\n".join(lines)

    def _head(self) -> list[str]:
        if self._phase is None:
            return [f"# {self._kind.title}", "", f"**Written:** {date.today()}", ""]
        keys = ["---", f"phase: {scalar(posixpath.basename(self._folder))}", f"created: {date.today()}", "---", ""]
        return [*keys, f"# Phase {self._phase.id}: {as_text(self._phase.title)} - {self._kind.title}", ""]

    def _sections(self, files: ProjectFiles) -> dict[str, str]:
        validates = read_config(files, self._root).workflow.nyquist_validation
        return {name: what for name, what in self._kind.sections.items() if validates or name != VALIDATION_SECTION}

    def _by_section(self, guidance: str) -> dict[str, list[str]]:
        """Text below one of the kind's own headings goes to that section, and any other to the first."""
        document, names = Document("\n" + guidance), self._kind.sections
        starts = [(0, next(iter(names)))]
        starts += [(found.line, name) for found in document.headings for name in names if same_words(found.title, name)]
        given: dict[str, list[str]] = {}
        for (start, name), (end, _) in zip(starts, [*starts[1:], (len(document.lines), "")], strict=True):
            if text := "\n".join(inert_lines(document, start + 1, end)).strip("\n"):
                given.setdefault(name, []).extend(text.split("\n"))
        return given

    def _derived(self, files: ProjectFiles, given: str) -> list[str]:
        if self._kind is not KINDS["validation"] or self._phase is None:
            return []
        found = validation_in_research(files, self._folder)
        if found is None:
            research = Remedy("draft the research", DraftDocument("research", self._phase.id), "d")
            raise SpecGap(f"phase {self._phase.id} has no research with a {VALIDATION_SECTION} section", "", research)
        lacking = [f"- {name}: {blank(f'the test that shows {name}')}" for name in self._unnamed(f"{found}\n{given}")]
        return [*found.split("\n"), *([""] if lacking or given else []), *lacking]

    def _unnamed(self, text: str) -> list[str]:
        named = set(REQUIREMENT_ID.findall(text))
        return [name for name in (self._phase.requirements if self._phase else ()) if name not in named]

    def faults(self, files: ProjectFiles, draft: str) -> list[Fault]:
        document, existing = Document(draft), files.read_text(self.target)
        # A document that is there has its author's own shape, and need only keep the sections that it has.
        if existing is not None:
            old = Document(existing)
            kept = [name for name in self._kind.sections if (found := old.section(name)) and old.body(found)]
            return [*_section_faults(document, kept), *([] if draft.strip() else [Fault(1, "the draft is empty")])]
        faults = list(_section_faults(document, list(self._sections(files))))
        return faults if has_blank(draft) else [*faults, *self._failed_checks(files, draft)]

    def _failed_checks(self, files: ProjectFiles, draft: str) -> Iterator[Fault]:
        checks, quoted = self._kind.checks, _QUOTED.findall(draft)
        if Check.NAMES_REQUIREMENTS in checks and (unnamed := self._unnamed(draft)):
            yield Fault(1, f"no test is named for {', '.join(unnamed)}")
        if Check.QUOTES_A_COMMAND in checks and not quoted and "```" not in draft:
            yield Fault(1, "no test command is given in backticks")
        paths = (re.sub(r":[\d,–-]+$", "", text.strip()) for text in quoted)
        if Check.CITES_A_REAL_FILE in checks and not any(path and files.exists(path) for path in paths):
            yield Fault(1, "no file of this project is cited in backticks")

    def instructions(self, files: ProjectFiles) -> str:
        lines = [f"The draft becomes {self.target}. It needs these second-level headings, with text under each:"]
        lines += [f"- {name}: {what}" for name, what in self._sections(files).items()]
        lines += ["", *(_CHECK_WORDS[check] for check in self._kind.checks)]
        if phase := self._phase:
            lines += [f"Phase {phase.id}: {phase.title}. Goal: {phase.goal or 'not stated'}"]
            lines += [f"Requirements: {', '.join(phase.requirements) or 'none'}"]
        return "\n".join([*lines, "", "Read first:", *(f"- {path}" for path in self._inputs(files)), "- the code"])

    def advice(self, files: ProjectFiles) -> list[Advice]:
        inputs = self._inputs(files)
        return [Advice(f"Its sources: {', '.join(inputs[:8])}{', …' * (len(inputs) > 8)}")] if inputs else []

    def _inputs(self, files: ProjectFiles) -> list[str]:
        folders = [self._folder] if self._phase else []
        if self._kind.place is Place.EITHER and not self._phase:
            folders = [phase.path for phase in self._project.live_phases if phase.path]
        found: list[str] = []
        for name in self._kind.inputs:
            if name.endswith(".md"):
                found += filter(files.exists, dict.fromkeys((f"{self._root}/{name}", f"{FOLDER}/{name}")))
            else:
                found += [path for folder in folders for path in documents(files, folder, name)]
        return found


def validation_in_research(files: ProjectFiles, folder: str) -> str | None:
    for path in documents(files, folder, "RESEARCH"):
        document = Document(files.read_text(path) or "")
        if (section := document.section(rf"[\d. ]*{VALIDATION_SECTION}")) and (body := document.body(section)):
            return body
    return None


def _section_faults(document: Document, names: list[str]) -> Iterator[Fault]:
    for name in names:
        section = document.section(name)
        if section is None:
            yield Fault(1, f"the section {name} is missing")
        elif (
            is_placeholder(body := document.body(section))
            and not has_blank(body)
            and body.strip(" .").lower() != "none"
        ):
            yield Fault(section.line + 1, f"the section {name} is empty")


def _added_to(document: Document, given: dict[str, list[str]]) -> str:
    for name, lines in given.items():
        if section := document.section(name):
            document = document.inserted(document.content_end(section), ["", *lines])
        else:
            document = document.inserted(len(document.lines), ["", f"## {name}", "", *lines])
    return document.text
