import json

import pytest

from gsd_tui.services.record.brief import brief
from gsd_tui.services.workspace import Workspace
from tests.projects import plan
from tests.runners.repositories import git
from tests.services.record.finished_tasks import CATALOG, project
from tests.support import CORPUS, copy_corpus, write_files

TASKS = """\
<task type="auto" tdd="true"><name>Search</name><read_first>app.py</read_first>
<precondition>The index has been backed up</precondition><action>Match on names</action>
<verify><automated>pytest -q</automated></verify><done>Drills are found</done></task>
<task type="checkpoint:human-verify"><name>Look at it</name></task>
<task type="auto"><name>Polish</name><action>Round the corners</action></task>
"""
AROUND = """
<execution_context>
@~/.claude/gsd-core/workflows/execute-plan.md
</execution_context>
<context>
@docs/search.md
<interfaces>
@dataclass
class Tool: ...
</interfaces>
</context>
<threat_model>
| Threat ID | Component | Disposition | Mitigation Plan |
|---|---|---|---|
| T-1 | query | mitigate | Escape the pattern |
| T-2 | logs | accept | Nobody reads them |
</threat_model>
"""
SETUP = "user_setup:\n  - service: maps\n    env_vars:\n      - name: MAPS_KEY\n"


def brief_of(root, task_id="01-02", **options):
    workspace = Workspace(root)
    return brief_for(workspace, *workspace.project().find_task(task_id), **options)


def brief_for(workspace, phase, task, **options):
    spec = workspace.layout.tasks.spec(workspace.files, phase, task)
    context = workspace.layout.tasks.context(workspace.files, task, spec, "none", save=False)
    commands = [command for part in spec.parts for command in part.commands]
    return brief(workspace, phase, task, spec, context, commands=commands, report_path="/out/REPORT.md", **options)


def test_it_holds_what_an_executor_needs_up_to_the_next_checkpoint(tmp_path):
    planning = {
        "phases/01-catalog/01-01-SUMMARY.md": "---\nprovides: [all_tools() gives every tool]\n---\n",
        "phases/01-catalog/01-02-PLAN.md": plan(depends_on=["01-01"], tasks=TASKS, keys=SETUP) + AROUND,
        "config.json": json.dumps({"response_language": "German"}),
    }
    text = brief_of(project(tmp_path, planning))
    wanted = ["```sh\npytest -q\n```", "Read first:\napp.py", "- docs/search.md", "class Tool", "tests for this first"]
    wanted += ["T-1 query: Escape the pattern", "01-01: all_tools() gives", "in German", "maps: set MAPS_KEY"]
    wanted += ["index has been backed up", "/out/REPORT.md", "change of architecture", "Never put another", "honestly"]
    assert [words for words in wanted if words not in text] == []
    assert [words for words in ("execute-plan.md", "Nobody reads", "- dataclass", "Round the") if words in text] == []
    later = brief_of(tmp_path, answers=[("Look at it", "Fine")])
    assert "Round the corners" in later and "Match on names" not in later


def test_an_ignored_instruction_file_is_quoted_and_a_tracked_one_named(tmp_path):
    source = {
        ".gitignore": "CLAUDE.md\n",
        "CLAUDE.md": "Use tabs.",
        "AGENTS.md": "Use Python.",
        ".claude/skills/sql/SKILL.md": "---\ndescription: How we write queries\n---\nLong text",
        ".claude/skills/gsd-plan/SKILL.md": "GSD's own",
    }
    text = brief_of(project(tmp_path, source=source))
    assert "Use tabs." in text and "Follow AGENTS.md" in text and "sql/SKILL.md (How we write queries)" in text
    assert "Use Python." not in text and "gsd-plan" not in text


@pytest.mark.parametrize("named", [".env", "secrets.json", "../outside.md", "CLAUDE.md"])
def test_no_secret_is_quoted_as_instructions(tmp_path, named):
    root = project(tmp_path / "shed", {"config.json": json.dumps({"claude_md_path": named})}, {".gitignore": "*\n"})
    write_files(root, dict.fromkeys([".env", "secrets.json", "../outside.md"], "hunter2"))
    (root / "CLAUDE.md").symlink_to("secrets.json")
    assert "hunter2" not in brief_of(root)


def test_it_names_the_commits_that_are_there_already(tmp_path):
    write_files(project(tmp_path), {"app.py": "half\n"})
    git(tmp_path, "commit", "-qam", "test(01-01): add the failing test")
    assert "test(01-01): add the failing test" in brief_of(tmp_path, "01-01")


def test_a_huge_plan_is_cut_and_says_where_the_rest_is(tmp_path):
    tasks = "".join(f"<task><name>Step {n}</name><action>{'größer ' * 9000}</action></task>\n" for n in range(3))
    text = brief_of(project(tmp_path, {"phases/01-catalog/01-02-PLAN.md": plan(tasks=tasks)}))
    assert 30_000 < len(text.encode()) < 40_000
    assert text.count(f"Read the rest in {CATALOG}/01-02-PLAN.md") == 3 and "## Your report" in text


@pytest.mark.external
@pytest.mark.parametrize("name", CORPUS)
def test_every_real_plan_fits(tmp_path, name):
    workspace = Workspace(copy_corpus(name, tmp_path))
    for phase in workspace.project(archived=True).phases:
        for task in (task for task in phase.tasks if task.path.endswith("PLAN.md")):
            assert len(brief_for(workspace, phase, task).encode()) < 40_000, task.path
