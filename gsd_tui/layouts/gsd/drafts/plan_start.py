"""From the guidance and the gaps to the plans that a draft starts with."""

from gsd_tui.layouts.gsd.drafts.gaps import open_gaps
from gsd_tui.layouts.gsd.drafts.plan_checks import uncovered_requirements
from gsd_tui.layouts.gsd.drafts.plan_sections import DraftedPlans, ExistingPlans, requirement_ids, with_dependencies
from gsd_tui.layouts.gsd.drafts.plan_text import MANUAL, NewPlan
from gsd_tui.layouts.gsd.plan import Plan
from gsd_tui.layouts.gsd.plan_head import listed
from gsd_tui.layouts.gsd.requirement_ids import REQUIREMENT_ID
from gsd_tui.layouts.outline import Entry, same_words
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.paths import in_project
from gsd_tui.model.phase import Phase
from gsd_tui.store.files import ProjectFiles


def drafted_plans(existing: ExistingPlans, phase: Phase, entries: list[Entry], general: Entry) -> list[NewPlan]:
    """An entry with the title of an open plan rewrites it, if it says anything more. A done one is passed over."""
    numbers = existing.free_numbers()
    plans: list[NewPlan] = []
    ids = []
    for entry in entries:
        alike = (task for task in reversed(existing.tasks) if same_words(task.title, entry.title) and not entry["gaps"])
        task = next((task for task in alike if task.reason != "superseded"), None)
        if task is None:
            plans.append(existing.new_plan(next(numbers), entry))
        elif task not in existing.fixed and (entry.details or entry.prose):
            plans.append(existing.rewritten(task, entry))
        ids.append(task.id if task else plans[-1].id)
    open_before = [task.id for task in existing.tasks if task not in existing.fixed and task.id not in ids]
    for plan in plans:
        _fill_in(plan.entry, general, phase)
        _order(plan, ids, open_before[-1:], existing)
    if len(plans) == 1 and not (plans[0].entry["requirements"] or plans[0].entry["gaps"]):
        kept = dict.fromkeys((task for task in existing.tasks if task.path != plans[0].path), 1)
        plans[0].entry.details["requirements"] = uncovered_requirements(phase, DraftedPlans("", plans, kept, [], []))
    return [with_dependencies(plan, plans, existing.tasks) for plan in plans]


def _fill_in(entry: Entry, general: Entry, phase: Phase) -> None:
    for label in ("tests", "files", "requirements"):
        entry.details[label] = entry[label] or [*general[label]]
    mentioned = REQUIREMENT_ID.findall(" ".join([entry.title, *entry["acceptance"], entry.prose]))
    entry.details["requirements"] += [name for name in mentioned if name in phase.requirements]
    entry.details["requirements"] = requirement_ids(entry)


def _order(plan: NewPlan, ids: list[str], before_all: list[str], existing: ExistingPlans) -> None:
    """A list is in the order of the work, unless it says otherwise. A bare number is a place in that list."""
    entry, at = plan.entry, ids.index(plan.id)
    if entry["depends_on"]:
        places = {str(place): task_id for place, task_id in enumerate(ids, 1)}
        entry.details["depends_on"] = [places.get(word, word) for word in entry["depends_on"]]
    elif known := next((task for task in existing.tasks if task.path == plan.path), None):
        entry.details["depends_on"] = [*known.depends_on]
    else:
        entry.details["depends_on"] = [ids[at - 1]] if at else before_all


def gap_tasks(files: ProjectFiles, phase: Phase, existing: ExistingPlans, general: Entry) -> list[Entry]:
    """One for each gap that no open plan closes yet."""
    closing = {
        gap: task.id
        for task in existing.tasks
        if task.is_open
        for gap in listed(Plan(files.read_text(task.path) or "").frontmatter, "gap_ids")
    }
    found = open_gaps(files, phase, existing.folder.prefix)
    entries = [entry for entry in found if entry["gaps"][0] not in closing]
    if not entries:
        planned = ", ".join(sorted({closing[entry["gaps"][0]] for entry in found}))
        hint = (
            f"They are planned already, in {planned}." if planned else "Neither verification nor UAT has an open one."
        )
        raise SpecGap(f"no gaps to plan in phase {phase.id}", hint)
    for entry in entries:
        named = (in_project(files.root, path) for path in entry["files"])
        entry.details["files"] = list(dict.fromkeys(path for path, refusal in named if not refusal))
        # The tests that the phase has did not catch the gap, so none of them can show that it is closed.
        entry.details["tests"] = [*general["tests"]] or [MANUAL]
    return entries
