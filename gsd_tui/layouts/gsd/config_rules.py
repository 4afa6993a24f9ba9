"""What config.json means for running a task and committing it."""

import re

from gsd_tui.layouts.gsd.config import Config
from gsd_tui.layouts.gsd.names import slug
from gsd_tui.model.commits import CommitPolicy, quick_scope
from gsd_tui.model.ids import padded, without_project_code
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.task import Task
from gsd_tui.model.work import WorkSettings

_TEMPLATES = {"phase": "gsd/phase-{phase}-{slug}", "milestone": "gsd/{milestone}-{slug}"}


def work_settings(config: Config) -> WorkSettings:
    return WorkSettings(
        test_command=config.text("workflow.test_command"),
        suite_seconds=config.number("workflow.test_gate_timeout"),
        runs_suite=True,
        lists_loosely=True,
        max_jobs=config.max_jobs,
        model_profile=config.text("model_profile") or "balanced",
        sub_repos=config.sub_repos,
        response_language=config.text("response_language"),
        tests_first=config.switch("workflow.tdd_mode", default=False),
        instructions_path=config.text("claude_md_path"),
        skill_folders=tuple(config.texts("agent_skills.gsd-executor")),
    )


def commit_policy(config: Config, project: Project, phase: Phase | None, task: Task | None) -> CommitPolicy:
    scope = branch = ""
    if phase:
        scope = f"{padded(phase.id)}-{padded(task.number)}" if task else padded(phase.id)
        branch = _branch(config, project, phase)
    elif task:
        template = config.text("quick_branch_template", "git.quick_branch_template")
        scope = quick_scope(task.id)
        branch = _filled(template, num=task.id, quick=task.id, slug=slug(task.title)[:40] or "quick")
    protected = tuple(config.texts("git.protected_branches"))
    return CommitPolicy(scope, config.commits_planning(phase.id if phase else None), branch, protected)


def _branch(config: Config, project: Project, phase: Phase) -> str:
    strategy = config.text("branching_strategy", "git.branching_strategy").lower()
    if strategy not in _TEMPLATES:
        return ""
    template = config.text(f"{strategy}_branch_template", f"git.{strategy}_branch_template") or _TEMPLATES[strategy]
    if strategy == "phase":
        folder = without_project_code((phase.path or "").rpartition("/")[2])
        words = slug(folder.partition("-")[2] or phase.title)
        return _filled(template, project=config.project_code or "", phase=padded(phase.id), slug=words)
    version = phase.milestone or project.milestone or ""
    return _filled(template, milestone=version, slug=slug(project.milestone_name(version)) or "milestone")


def _filled(template: str, **values: str) -> str:
    """A value that is empty takes one separator with it."""
    for name, value in values.items():
        template = re.sub(rf"[-_]\{{{name}\}}|\{{{name}\}}[-_/]?", "", template) if not value else template
        template = template.replace(f"{{{name}}}", value)
    return template.strip("/-")
