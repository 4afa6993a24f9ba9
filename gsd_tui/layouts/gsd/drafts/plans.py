"""A draft of a phase's plans, which is applied as PLAN files."""

import posixpath

from gsd_tui.layouts.draft_format import Fault, Subject, blank, require_short_list
from gsd_tui.layouts.gsd.completion import record_plans
from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.dependencies import waves
from gsd_tui.layouts.gsd.drafts import plan_sections
from gsd_tui.layouts.gsd.drafts.documents import validation_in_research
from gsd_tui.layouts.gsd.drafts.kinds import KINDS
from gsd_tui.layouts.gsd.drafts.places import canonical_references, documents, drafts_folder, planner_guard
from gsd_tui.layouts.gsd.drafts.plan_checks import graph, plan_faults
from gsd_tui.layouts.gsd.drafts.plan_sections import ExistingPlans, read_plans
from gsd_tui.layouts.gsd.drafts.plan_start import drafted_plans, gap_tasks
from gsd_tui.layouts.gsd.drafts.plan_text import NewPlan, plan_text
from gsd_tui.layouts.gsd.edits.folders import phase_folder
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.edits.roadmap_spans import wrapped_end
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.gsd.phase_folder import PhaseFolder
from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.layouts.outline import Entry, read_guidance
from gsd_tui.markdown.document import Document, Splice
from gsd_tui.markdown.frontmatter import with_key
from gsd_tui.markdown.inline import as_text
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.drafts import DiscussPhase, DraftDocument
from gsd_tui.model.diagnosis import Advice
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles


class PlansDraft(Subject):
    def __init__(self, files: ProjectFiles, root: str, project: Project, phase: Phase, *, gaps: bool) -> None:
        self._root, self._project, self._phase, self._gaps = root, project, phase, gaps
        self._roadmap = project.roadmap_path
        self.name = f"the {'gap-closure plan' if gaps else 'plan'} for phase {phase.id}"
        self.draft_path = f"{drafts_folder(root)}/phase_{phase.id}.md"
        self.target = phase_folder(files, root, phase)
        plans = (f"{self.target}/*-PLAN.md", *(task.path for task in phase.tasks))
        self.guard = planner_guard(root, *plans, self._roadmap, f"{root}/STATE.md")

    def _existing(self, files: ProjectFiles) -> ExistingPlans:
        return ExistingPlans(PhaseFolder(files, self.target, self._phase.id), self._project, self._phase)

    def compose(self, files: ProjectFiles, guidance: str) -> str:
        existing = self._existing(files)
        general, entries = read_guidance(guidance)
        require_short_list(entries)
        if self._gaps:
            entries = [*gap_tasks(files, self._phase, existing, general), *entries]
        elif not entries and all(task in existing.fixed for task in existing.tasks):
            entries = [Entry(blank("what the plan does"))]
        plans = drafted_plans(existing, self._phase, entries, general)
        kept = [
            task for task in existing.tasks if task not in existing.fixed and all(p.path != task.path for p in plans)
        ]
        lines = [f"# Phase {self._phase.id}: {as_text(self._phase.title)}", ""]
        lines += ["<!--", *self._facts(existing), "", plan_sections.RULES, "-->", ""]
        lines += [general.prose, ""] if general.prose else []
        lines += [line for task in kept for line in plan_sections.kept_section(task)]
        return "\n".join([*lines, *(line for plan in plans for line in plan_sections.section(plan))])

    def _facts(self, existing: ExistingPlans) -> list[str]:
        phase = self._phase
        facts = [f"Goal: {phase.goal}"] if phase.goal else []
        facts += [f"Requirements: {', '.join(phase.requirements)}"] if phase.requirements else []
        facts += [f"Success criterion: {criterion}" for criterion in phase.criteria]
        facts += [f"Stays as it is: {task.id}, {task.title}" for task in existing.fixed]
        return [as_text(fact).replace("-->", "--&gt;") for fact in facts]

    def faults(self, files: ProjectFiles, draft: str) -> list[Fault]:
        return list(plan_faults(files, self._project, self._phase, read_plans(self._existing(files), draft)))

    def _sources(self, files: ProjectFiles) -> list[str]:
        """A document whose switch is off plays no part in planning, even if it is there."""
        config = read_config(files, self._root)
        words = [name.upper() for name, kind in KINDS.items() if kind.switch and kind.switch.is_on(config)]
        found = [path for word in ("CONTEXT", *words) for path in documents(files, self.target, word)[:1]]
        general = [f"{FOLDER}/PROJECT.md", self._roadmap, f"{self._root}/REQUIREMENTS.md", f"{FOLDER}/METHODOLOGY.md"]
        general += [f"{FOLDER}/{KINDS['api-surface'].file}"] if config.intel.enabled else []
        return [*filter(files.exists, general), *found]

    def instructions(self, files: ProjectFiles) -> str:
        phase = self._phase
        evidence_files = [phase.verification.path, *(session.path for session in phase.uat)] if self._gaps else []
        aim = (
            "Each section closes a gap that verification or UAT found: find its cause, and keep its Gaps line."
            if self._gaps
            else "Split the phase into small plans that meet its goal and keep to the locked decisions in its CONTEXT."
        )
        sources = [*self._sources(files), *filter(None, evidence_files), "the code"]
        return "\n".join([aim, "", plan_sections.RULES, "", "Read first:", *(f"- {path}" for path in sources)])

    def check_prerequisites(self, files: ProjectFiles) -> None:
        if self._lacks_validation(files):
            text, remedies = self._validation_advice
            raise SpecGap(f"phase {self._phase.id} has no VALIDATION file", text, *remedies)

    def _lacks_validation(self, files: ProjectFiles) -> bool:
        workflow = read_config(files, self._root).workflow
        applies = workflow.nyquist_validation and not self._gaps and validation_in_research(files, self.target)
        return bool(applies) and not documents(files, self.target, "VALIDATION")

    @property
    def _validation_advice(self) -> Advice:
        text = "Nyquist validation is on and the research has a validation section, so plans need a VALIDATION file."
        return Advice(text, [Remedy("derive it", DraftDocument("validation", self._phase.id), "d")])

    def advice(self, files: ProjectFiles) -> list[Advice]:
        if self._gaps or self._phase.tasks:
            return []
        config, number = read_config(files, self._root), self._phase.id
        wanted = {} if config.workflow.skip_discuss else {"CONTEXT": Remedy("discuss it first", DiscussPhase(number))}
        for name in ("research", "patterns"):
            if (switch := KINDS[name].switch) and switch.is_on(config):
                wanted[name.upper()] = Remedy(f"draft the {name}", DraftDocument(name, number))
        lacking = {word: remedy for word, remedy in wanted.items() if not documents(files, self.target, word)}
        advice = [Advice(f"Planning without {', '.join(lacking)}.", [*lacking.values()])] if lacking else []
        return [*advice, *([self._validation_advice] if self._lacks_validation(files) else [])]

    def _read_first(self, files: ProjectFiles, plan: NewPlan) -> list[str]:
        """What the draft names, the files that the plan changes, and the documents that its phase must keep to."""
        changed = [path for path in plan.entry["files"] if files.exists(path) and not files.is_folder(path)]
        references = filter(files.exists, canonical_references(files, self._project, self._phase))
        found = [*plan.entry["read_first"], *changed, *documents(files, self.target, "CONTEXT")[:1], *references]
        return list(dict.fromkeys(found)) or [self._roadmap]

    def replaceable(self, files: ProjectFiles) -> list[str]:
        return list(self._existing(files).folder.plans)

    def replaces(self, path: str) -> bool:
        return path.startswith(f"{self.target}/")

    def apply(self, change: Change, draft: str) -> None:
        existing = self._existing(change.files)
        drafted = read_plans(existing, draft)
        wave_of, _ = waves(graph(drafted), 1)
        sources, name = self._sources(change.files), posixpath.basename(self.target)
        for plan in drafted.plans:
            read_first = self._read_first(ProjectFiles(change.files.root), plan)
            change.write(plan.path, plan_text(plan, name, wave_of[plan.id], sources, read_first, drafted.background))
        for task in drafted.dropped:
            rewrite(change, task.path, _superseded)
        if drafted.plans or drafted.dropped:
            replaced = [task for task in existing.tasks if task not in drafted.kept]
            titles = [task.short_title for task in replaced]
            rewrite(
                change, self._roadmap, lambda text: _without_rows(Roadmap(text), self._phase, replaced), ours=titles
            )
            record_plans(change, self._root, self._phase, f"Phase {self._phase.id} planned")


def _superseded(text: str) -> str:
    document = Document(text)
    if document.frontmatter_span is None:
        document = document.inserted(0, ["---", "---", ""])
    return with_key(document, "status", "superseded").text


def _without_rows(roadmap: Roadmap, phase: Phase, tasks: list[Task]) -> str:
    """The rows of plans that are gone or rewritten. Those that remain are listed anew, under their new titles."""
    entry, document = roadmap.phase(phase.id), roadmap.document
    items = {row.item for task in tasks if entry and (row := roadmap.plan_row(entry, task))}
    return document.edited(Splice(item.line, wrapped_end(document, item), []) for item in items).text
