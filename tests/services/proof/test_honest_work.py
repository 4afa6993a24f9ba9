"""Honest work completes, with a verdict that says how much was shown."""

import json
import shlex
from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from gsd_tui.model.proof import Proof, Setup
from tests.services.proof.proving import (
    CENTS,
    DONE,
    EXPECTS_STUB,
    HALF,
    HEAD,
    MONEY,
    OTHER,
    PYTHON,
    SPEC,
    STUBBED,
    TEST,
    commands_for,
    outcome,
    part,
    project,
    tried,
)
from tests.support import run_cli, write_files

SPEC_PATH = "tests/test_money.py"
PROVEN, CHECKED = ("proven", "control_failed"), ("checked", "control_failed")


def setups(proof):
    return [experiment.setup for experiment in proof.experiments]


@pytest.mark.parametrize("by_hand", [False, True], ids=["agent", "hand"])
def test_a_red_test_made_green_is_proven(tmp_path, by_hand):
    proof = tried(project(tmp_path), {"money.py": DONE}, by_hand=by_hand)
    assert proof.headline.startswith("Proven: `") and proof.headline.endswith("failed before this change, passes now")
    assert [(it.setup, it.is_suite, it.showing) for it in proof.experiments] == [
        (Setup.WORK, False, "passed"),
        (Setup.WORK, True, "passed"),
        (Setup.CONTROL, False, "failed"),
    ]
    stored = TypeAdapter(Proof)
    assert stored.validate_json(stored.dump_json(proof)) == proof


def test_the_control_has_the_works_new_tests(tmp_path):
    proof = tried(project(tmp_path, {SPEC_PATH: None}), {"money.py": DONE, SPEC_PATH: SPEC})
    assert outcome(proof) == PROVEN and "weakest" not in proof.headline


def test_a_missing_module_is_the_weakest_proof(tmp_path):
    proof = tried(project(tmp_path, {"money.py": None}), {"money.py": DONE})
    assert outcome(proof) == PROVEN and "weakest proof" in proof.headline


def test_each_task_of_a_plan_has_its_own_result(tmp_path):
    tasks = part(TEST) + part("grep -q round money.py") + part("test -f names.py") + part("MISSING")
    proof = tried(project(tmp_path, tasks=tasks), {"money.py": DONE}, suite=False)
    assert [result.verdict for result in proof.parts] == ["proven", "checked", None, None]


@pytest.mark.parametrize(("start", "expected"), [(MONEY, PROVEN), (DONE, CHECKED)])
def test_a_search_before_the_tests_does_not_decide_the_control(tmp_path, start, expected):
    root = project(tmp_path, {"money.py": start}, test=f"grep -q LIMIT money.py && {TEST}")
    assert outcome(tried(root, {"money.py": DONE + "LIMIT = 1\n"}, suite=False)) == expected


@pytest.mark.parametrize(
    "promised",
    [
        {"artifacts": [{"path": "money.py", "contains": "LIMIT"}]},
        {"key_links": [{"from": "money.py", "to": "names.py", "pattern": "LIMIT = .*"}]},
        {"artifacts": ["money.py shows amounts"], "key_links": ["money.shown() stops at `LIMIT`"]},
        {"artifacts": ["money.py: `LIMIT`, the most that shown() gives"]},
        {"artifacts": [{"path": "money.py", "provides": "The `LIMIT` of an amount"}]},
        {"artifacts": [{"path": "money.py"}], "key_links": [{"from": "shown()", "pattern": "LIMIT = 1"}]},
    ],
)
def test_a_must_have_that_came_to_hold_is_the_weaker_evidence(tmp_path, promised):
    root = project(tmp_path, {"money.py": DONE}, keys=f"must_haves: {json.dumps(promised)}\n")
    assert outcome(tried(root, {"money.py": DONE + "LIMIT = 1\n"}, suite=False)) == ("checked", "must_have")


@pytest.mark.parametrize("added", ["# top_limit\n", "limit = 1\n", "text_of = shown\n"])
def test_a_must_have_in_prose_needs_a_name_of_its_own_in_the_code(tmp_path, added):
    promised = {"artifacts": ["money.py: top_limit is the limit of shown()", "names.py: text_of(name)"]}
    root = project(tmp_path, {"money.py": DONE}, keys=f"must_haves: {json.dumps(promised)}\n")
    assert outcome(tried(root, {"money.py": DONE + added}, suite=False)) == ("held", "no_difference")


def test_a_task_that_only_adds_tests_is_checked(tmp_path):
    root = project(tmp_path, {"money.py": DONE, SPEC_PATH: None}, files=(SPEC_PATH,))
    assert outcome(tried(root, {SPEC_PATH: SPEC})) == CHECKED


def test_a_note_beside_new_test_data_is_no_code(tmp_path):
    keys = "must_haves:\n  artifacts:\n    - path: tests/data/rates.csv\n"
    work = {"tests/data/rates.csv": "EUR,1\n", "tests/data/NOTICE.md": "The rates are invented.\n"}
    root = project(tmp_path, {"money.py": DONE}, files=tuple(work), keys=keys)
    assert outcome(tried(root, work)) == ("checked", "must_have")


def test_a_program_that_the_plan_builds_and_runs_is_no_test(tmp_path):
    root = project(tmp_path, {"tool.py": "1 / 0\n"}, files=("tool.py",), test=f"{PYTHON} tool.py")
    assert outcome(tried(root, {"tool.py": "print(1)\n"}, suite=False)) == CHECKED


@pytest.mark.parametrize(
    "placeholder",
    ["self.fail('todo')", "self.skipTest('todo')", "assert False, 'not written'", "raise NotImplementedError"],
)
def test_filling_in_a_placeholder_changes_no_expectation(tmp_path, placeholder):
    root = project(tmp_path, {SPEC_PATH: SPEC.replace("self.assertEqual(shown(1250), '12.50')", placeholder)})
    assert outcome(tried(root, {"money.py": DONE, SPEC_PATH: SPEC}, suite=False)) == PROVEN


@pytest.mark.parametrize("test", [TEST, f"{TEST} 2>&1 | grep -q OK"])
def test_a_test_of_a_stub_may_become_a_test_of_the_code(tmp_path, test):
    source = {"money.py": STUBBED, SPEC_PATH: HEAD + CENTS + EXPECTS_STUB, "tests/rates.json": "[1]\n"}
    root = project(tmp_path, source, test=test)
    tidying = "\n    def tearDown(self):\n        try:\n            del self.file\n"
    tidying += "        except AttributeError:\n            pass\n"
    assert outcome(tried(root, {"money.py": DONE, SPEC_PATH: SPEC + tidying, "tests/rates.json": "[2]\n"})) == PROVEN


def test_new_and_filled_in_tests_may_need_a_new_configuration(tmp_path):
    head = "from money import shown\n\n\n"
    shows = "def test_shown(amount):\n    assert shown(amount) == '12.50'\n"
    source = {SPEC_PATH: f"{head}def test_shown():\n    assert False\n"}
    root = project(tmp_path, source, test=f"{PYTHON} -m pytest -q -p no:cacheprovider tests")
    fixture = "import pytest\n\n\n@pytest.fixture\ndef amount():\n    return 1250\n"
    changes = {"money.py": DONE, "conftest.py": fixture, SPEC_PATH: head + shows, "tests/test_more.py": head + shows}
    assert outcome(tried(root, changes, suite=False)) == PROVEN


def test_adding_to_a_test_and_following_a_moved_module_are_normal(tmp_path):
    root = project(tmp_path, {"money.py": HALF, SPEC_PATH: HEAD + CENTS})
    moved = {"names.py": None, "people.py": "def title(name):\n    return name.title()\n"}
    changes = {
        "money.py": DONE,
        SPEC_PATH: SPEC,
        **moved,
        "tests/test_names.py": OTHER.replace("names im", "people im"),
    }
    proof = tried(root, changes)
    assert outcome(proof) == PROVEN and Setup.OLD_TESTS in setups(proof)


def test_a_reworded_assertion_whose_old_form_passes_is_normal(tmp_path):
    spec = SPEC.replace("self.assertEqual(cents('12.50'), 1250)", "self.assertTrue(cents('12.5') == 1250)")
    assert outcome(tried(project(tmp_path), {"money.py": DONE, SPEC_PATH: spec}, suite=False)) == PROVEN


def test_tests_that_the_plan_means_to_fail_are_held_and_are_no_regression(tmp_path):
    root = project(tmp_path, {SPEC_PATH: None}, files=(SPEC_PATH,), tasks=part(TEST, "Write failing tests (RED)"))
    assert outcome(tried(root, {SPEC_PATH: SPEC}))[:2] == ("held", "meant_to_fail")


def test_a_red_step_that_a_later_task_turns_green_is_no_failure(tmp_path):
    tasks = part(f"! {TEST}", "Write failing tests (RED)") + part(TEST, "Implement")
    assert outcome(tried(project(tmp_path, tasks=tasks), {"money.py": DONE}, suite=False)) == PROVEN


def test_with_no_command_a_person_has_to_vouch(tmp_path):
    assert outcome(tried(project(tmp_path, files=("a.txt",), test=""), {"a.txt": "A"})) == ("held", "no_command")


def test_a_control_that_cannot_start_shows_nothing(tmp_path):
    root = project(
        tmp_path, test="bash -c '$(cat program.txt)'", files=("program.txt",), source={"program.txt": "gone"}
    )
    proof = tried(root, {"program.txt": "true"}, suite=False)
    assert outcome(proof) == ("held", "no_difference") and proof.experiments[-1].showing == "nothing"


def test_an_exemption_from_the_control_is_remembered_for_the_project(tmp_path):
    root = project(tmp_path)
    proof = tried(root, {"money.py": DONE}, suite=False, approve=lambda command: replace(command, on_old_code=False))
    assert outcome(proof) == ("held", "no_difference") and setups(proof) == [Setup.WORK]
    assert commands_for(root, given=[TEST])[-1].own_offers[0].command.on_old_code is False


@pytest.mark.parametrize(
    ("test", "on_old_code"),
    [
        ("npm run deploy", False),
        ("npm install && npm test", False),
        ("python manage.py migrate", False),
        ("npx prisma db push", False),
        ("git push origin main", False),
        ("bash -c './scripts/publish.sh'", False),
        ("pytest tests/test_deploy.py -k migrate", True),
        ("cd deploy && grep -q install README.md", True),
        ("cargo build --release", True),
    ],
)
def test_a_command_that_acts_on_the_world_starts_exempt(tmp_path, test, on_old_code):
    assert commands_for(project(tmp_path, test=test))[-1].own_offers[0].command.on_old_code is on_old_code


def test_a_failure_goes_back_without_the_projects_secrets_or_the_given_command(tmp_path):
    root = project(tmp_path, {".env": "TOKEN=swordfish-1234\n"})
    for by_hand in (False, True):
        proof = tried(root, {"money.py": HALF}, by_hand=by_hand, given=["cat .env; false # hunter2"])
        assert "TOKEN=" in proof.tail and "swordfish" not in proof.tail
        assert proof.headline == "Failed: the given test command: exit 1"


def test_the_same_failure_has_the_same_signature(tmp_path):
    root = project(tmp_path)
    first, again, better = (tried(root, {"money.py": text}) for text in (MONEY + "#\n", MONEY + "X = 1\n", HALF))
    assert first.signature == again.signature != better.signature


def test_a_command_that_rewrites_the_work_is_noticed(tmp_path):
    root = project(tmp_path, test=f"echo '# formatted' >> money.py; {TEST}")
    assert tried(root, {"money.py": DONE}, suite=False).rewritten == ("money.py",)


def test_only_named_tests_that_ran_and_passed_count(tmp_path):
    named = [f"{SPEC_PATH}#test_cents", "tests.test_money.Money.test_shown", f"{SPEC_PATH}::test_invented", "prose"]
    assert tried(project(tmp_path), {"money.py": DONE}, named_tests=named).passed_tests == tuple(named[:2])


def test_the_sheets_approval_of_a_runner_holds_for_whichever_specs_change(tmp_path):
    root = project(tmp_path)
    (before,) = commands_for(root, ["money.py"])[-1].by_name
    (after,) = commands_for(root, ["tests/test_names.py"], files=commands_for(root)[0].files)[-1].by_name
    assert before.command.text != after.command.text and before.command.digest == after.command.digest


def test_adding_to_a_spec_that_cannot_run_here_holds_nothing(tmp_path):
    root = project(tmp_path, {"tests/test_names.py": "import browser\n" + OTHER})
    changes = {"money.py": DONE, "tests/test_names.py": "import browser\n" + OTHER + CENTS}
    assert outcome(tried(root, changes, suite=False)) == PROVEN


def test_the_shell_shows_that_the_control_failed_and_leaves_its_output_to_the_log(tmp_path):
    root = project(tmp_path / "project")
    write_files(tmp_path, {"done.py": DONE})
    result = run_cli(root, "do-next-task", "--exec", f"cp {shlex.quote(str(tmp_path / 'done.py'))} money.py", "--yes")
    assert "PROOF proven 01-01" in result.stdout and f"# On {Setup.CONTROL}" in result.stderr
    assert "AssertionError" not in result.stderr
    assert "AssertionError" in (root / "logs/test-impl.log").read_text("utf-8")


def test_mending_only_the_syntax_of_a_red_test_holds_nothing(tmp_path):
    root = project(tmp_path, {SPEC_PATH: SPEC.replace("def test_shown(self):", "def test_shown(self)")})
    assert outcome(tried(root, {"money.py": DONE, SPEC_PATH: SPEC}, suite=False)) == PROVEN
