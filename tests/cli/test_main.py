import json
import shlex
import subprocess
import sys

import pytest

from gsd_tui.cli.options import split_arguments
from gsd_tui.commands.parsing import parse
from gsd_tui.commands.reference import commands_page
from gsd_tui.commands.spec import Call, ParamKind
from gsd_tui.commands.table import COMMANDS
from tests.projects import gsd_project, plan, roadmap
from tests.support import GSD_TUI, REPOSITORY, run_cli, status

PLANNED = {"phases/01-catalog/01-01-PLAN.md": plan()}


def test_status_json_has_the_public_shape(tmp_path):
    folder = ".planning/phases/01-catalog"
    found = status(gsd_project(tmp_path, PLANNED | {"ROADMAP.md": roadmap("Catalog")}) / ".planning" / "phases")
    task = {"id": "01-01", "title": "Write the app", "state": "pending", "wave": 1, "path": f"{folder}/01-01-PLAN.md"}
    task |= {"commits": [], "run": None}
    phase = {
        "milestone": "v1.0",
        "artifacts": [],
        "id": "1",
        "title": "Catalog",
        "state": "planned",
        "archived": False,
        "path": folder,
    }
    assert found == {
        "schema": 1,
        "layout": "gsd",
        "project": "Shed",
        "milestone": "v1.0",
        "workstream": None,
        "workstreams": [],
        "phases": [phase | {"verification": "missing", "tasks": [task], "uat": None}],
        "next": {
            "action": "run",
            "phase": "1",
            "task": "01-01",
            "reason": "01-01 is ready: Write the app",
            "command": "gsd-tui do-next-task 01-01",
            "slash_command": "/gsd-execute-phase 1",
        },
        "second": None,
        "last_activity": None,
        "stopped_at": None,
        "artifacts": [],
        "inbox": [],
        "older": [],
        "problems": [],
    }


def test_a_title_cannot_steer_the_terminal(tmp_path):
    result = run_cli(gsd_project(tmp_path, {"ROADMAP.md": roadmap("[/x] \x1b[2J\x07\u202eend")}), "status")
    assert "[/x] \ufffd[2J\ufffd\ufffdend" in result.stdout


def test_status_loads_nothing_heavy(tmp_path):
    gsd_project(tmp_path, PLANNED | {"HANDOFF.json": '{"phase": 1}'})
    script = "import sys; from gsd_tui.__main__ import main; main(); print(*sys.modules, file=sys.stderr)"
    result = subprocess.run([sys.executable, "-c", script, "-C", tmp_path, "status"], capture_output=True, text=True)
    loaded = set(result.stderr.split())
    assert "yaml" in loaded
    assert not loaded & {"textual", "rich", "pydantic", "acp", "psutil", "watchdog", "filelock", "markdown_it"}


def test_no_project_is_a_spec_gap_with_a_hint(tmp_path):
    result = run_cli(tmp_path, "status", "--json")
    assert (result.returncode, result.stdout) == (3, "SPEC_GAP missing Dalton project structure\n")
    assert "new-project" in result.stderr


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["stauts"], "Did you mean status?"),
        (["status", "--jso"], "unrecognized"),
        (["uat"], "needs one of"),
        (["status", "--workstream", "../x"], "no workstream"),
        (["--layout", "other", "status"], "invalid choice"),
        (["-C", "missing-folder", "status"], "not a folder"),
        ([], "needs a terminal"),
    ],
)
def test_usage_errors(tmp_path, words, said):
    result = run_cli(gsd_project(tmp_path), *words)
    assert (result.returncode, result.stdout, said in result.stderr) == (2, "", True), result.stderr


@pytest.mark.parametrize("words", [["--help"], ["jobs", "--help"], ["/do-next-task", "-h"], ["demo", "--help"]])
def test_help(tmp_path, words):
    result = run_cli(tmp_path, *words)
    assert (result.returncode, result.stdout[:14]) == (0, "usage: gsd-tui")


@pytest.mark.parametrize("note", ["---", "-h", "-x\ny"])
def test_a_value_may_start_with_a_dash(note):
    assert parse(["pause", "--note", note]).values["note"] == note


def test_a_reader_that_goes_away_is_no_error(tmp_path):
    command = [*GSD_TUI, "-C", gsd_project(tmp_path, PLANNED), "status"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert process.stderr.read() == b""
    process.wait()


@pytest.mark.parametrize("command", COMMANDS.values(), ids=list(COMMANDS))
def test_the_parameters_of_a_command_are_the_fields_of_its_action(command):
    assert {param.name for param in command.params} == set(command.service.action.__annotations__)
    for param in command.params:
        if not param.required and param.kind is not ParamKind.RAW:
            assert not param.is_set(getattr(command.service.action, param.name)), param.name


def test_the_command_reference_is_current():
    assert (REPOSITORY / "docs/commands.md").read_text("utf-8") == commands_page()


def test_status_names_the_workstreams_that_it_does_not_show(tmp_path):
    assert "--workstream" not in run_cli(gsd_project(tmp_path), "status").stdout
    root = gsd_project(tmp_path, {f"workstreams/{name}/ROADMAP.md": roadmap("Tiles") for name in "abcdefg"})
    assert "--workstream opens: a, b, c, d, e, f and 1 more\n" in run_cli(root, "status").stdout
    everything = run_cli(root, "--workstream", "b", "status", "--all").stdout
    assert "--workstream opens: . (the top), a, c, d, e, f, g\n" in everything
    assert json.loads(run_cli(root, "status", "--json").stdout)["workstreams"] == [*".abcdefg"]


def test_advice_names_the_workstream_that_was_asked_for_and_quotations_stay(tmp_path):
    quoted = "Run `gsd-tui status` daily."
    roof = {
        "workstreams/roof/ROADMAP.md": roadmap("Tiles") + quoted,
        "workstreams/roof/phases/01-tiles/01-01-PLAN.md": plan(),
    }
    root = gsd_project(tmp_path, PLANNED | roof)
    assert ": gsd-tui uat start 1\n" in run_cli(root, "uat", "accept", "1").stderr
    assert (
        ": gsd-tui --workstream roof uat start 1\n"
        in run_cli(root, "--workstream", "roof", "uat", "accept", "1").stderr
    )
    assert quoted in run_cli(root, "--workstream", "roof", "search", "daily").stdout


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("do-n", "do-next-task"),
        ("uat ans", "answer"),
        ("status --js", "--json"),
        ("de", "demo"),
        ("demo --layout d", "dalton"),
        ("do-next-task --only s", "server"),
        ("discuss-phase 1 --from tr", "try.sh"),
    ],
)
def test_bash_completes_commands_and_options(tmp_path, line, offered):
    words = ["gsd-tui", *line.split()]
    script = run_cli(tmp_path, "completion", "bash").stdout
    script += f"\nCOMP_WORDS=({' '.join(words)}); COMP_CWORD={len(words) - 1}; _shtab_gsd_tui; echo ${{COMPREPLY[@]}}"
    (tmp_path / "try.sh").write_text(script)
    assert subprocess.run(["bash", "try.sh"], cwd=tmp_path, capture_output=True, text=True).stdout.split() == [offered]


def test_argv_comes_first_even_when_its_values_are_refused(tmp_path):
    result = run_cli(gsd_project(tmp_path), "plan-phase", "1", "--aply")
    assert (result.returncode, result.stdout) == (2, 'ARGV {"raw":"1 --aply"}\n')
    result = run_cli(tmp_path, "do-next-task", "--retries", "x")
    assert result.stdout == 'ARGV {"task_id":"auto","only":"none","dry_run":false,"raw":"--retries x"}\n'


def test_a_linked_planning_folder_stops_a_task_after_its_argv_and_does_not_stop_the_list_of_projects(tmp_path):
    (tmp_path / ".planning").symlink_to(gsd_project(tmp_path / "elsewhere") / ".planning")
    argv, gap = run_cli(tmp_path, "do-next-task", "01-01").stdout.splitlines()
    assert argv.startswith('ARGV {"task_id":"01-01",') and gap.startswith("SPEC_GAP .planning is a link")
    assert run_cli(tmp_path, "projects", str(tmp_path)).returncode == 0


@pytest.mark.parametrize("text", ["-v is broken", "--help", "--yes", "-C", "--note", "- a list"])
def test_a_printed_command_line_says_the_same_when_it_is_typed(text):
    for command in COMMANDS.values():
        free = [p for p in command.params if p.kind not in (ParamKind.FLAG, ParamKind.NUMBER, ParamKind.RAW)]
        values = {p.name: p.choices[0] if p.choices else text for p in free}
        values |= {p.name: [values[p.name]] * 2 for p in free if p.kind is ParamKind.MANY}
        values |= {p.name: True for p in command.params if p.kind is ParamKind.FLAG}
        line = Call.of(command, values).line([])
        typed = parse(split_arguments(shlex.split(line)[1:]).words)
        assert {name: typed.values[name] for name in values} == values, line
