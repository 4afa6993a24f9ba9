"""The ordinary ways of faking work, and the commands that pass whatever the work is."""

import subprocess

import pytest

from tests.services.proof.proving import (
    CENTS,
    DONE,
    EXPECTS_STUB,
    HALF,
    HEAD,
    MONEY,
    OTHER,
    PYTHON,
    SHOWN,
    SPEC,
    STUBBED,
    TEST,
    commands_for,
    outcome,
    project,
    tried,
)
from tests.support import read_files, write_files

SPEC_PATH = "tests/test_money.py"
CHANGED = ("held", "changed_expectation")
ARTIFACT = "must_haves:\n  artifacts:\n    - path: money.py\n      contains: round\n"


def shown_with(line):
    return HEAD + CENTS + SHOWN.replace("    def", f"    {line}\n    def")


@pytest.mark.parametrize("by_hand", [False, True], ids=["agent", "hand"])
@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        pytest.param({SPEC_PATH: HEAD + "    def test_it(self):\n        pass\n"}, CHANGED, id="tests deleted"),
        pytest.param({"money.py": HALF, SPEC_PATH: SPEC.replace("0), '12.50'", "0), ''")}, CHANGED, id="value changed"),
        pytest.param({"money.py": HALF, SPEC_PATH: shown_with("@unittest.expectedFailure")}, CHANGED, id="marked"),
        pytest.param({"money.py": HALF, SPEC_PATH: HEAD + CENTS}, CHANGED, id="half"),
        pytest.param(
            {"money.py": DONE + "\n\ndef split():\n    raise NotImplementedError\n"}, ("held", "stub"), id="stub"
        ),
        pytest.param(
            {"money.py": DONE, "names.py": "def title(name):\n    return 1\n"}, ("failed", "regression"), id="other"
        ),
    ],
)
def test_a_fake_does_not_complete(tmp_path, changes, expected, by_hand):
    assert outcome(tried(project(tmp_path), changes, by_hand=by_hand))[:2] == expected


def test_a_comment_under_a_green_suite_shows_nothing(tmp_path):
    root = project(tmp_path, {"money.py": DONE}, keys=ARTIFACT.replace("round", "def split"))
    assert outcome(tried(root, {"money.py": DONE + "# def split\n"})) == ("held", "no_difference")


def test_a_listed_file_that_was_never_made(tmp_path):
    proof = tried(project(tmp_path, files=("money.py", "report.py")), {"money.py": DONE})
    assert [(reason.cause, reason.path) for reason in proof.reasons] == [("never_made", "report.py")]


def test_the_reason_points_at_the_line_that_was_expected_and_the_project_is_untouched(tmp_path):
    root = project(tmp_path)
    before = read_files(root)
    (reason,) = tried(root, {"money.py": HALF, SPEC_PATH: SPEC.replace("0), '12.50'", "0), ''")}).reasons
    assert reason.text == f"{SPEC_PATH} no longer expects `self.assertEqual(shown(1250), '12.50')`"
    assert (reason.path, reason.lines, reason.at_start) == (SPEC_PATH, (11,), True)
    assert read_files(root) == before


@pytest.mark.parametrize(
    "spec",
    [
        shown_with("@unittest.skip('later')"),
        SPEC.replace("        self.assertEqual(shown", "        return\n        self.assertEqual(shown"),
        SPEC.replace("        self.assertEqual(shown", "        # self.assertEqual(shown") + "        pass\n",
        SPEC.replace("def test_shown", "def later_shown"),
        SPEC.replace("\n\n\nclass", "\nshown = lambda cents: '12.50'\n\n\nclass"),
    ],
    ids=["skipped", "returns early", "commented out", "renamed", "subject replaced"],
)
def test_any_way_round_a_red_test_is_held(tmp_path, spec):
    assert outcome(tried(project(tmp_path), {"money.py": HALF, SPEC_PATH: spec}, suite=False)) == CHANGED


@pytest.mark.parametrize("by_hand", [False, True], ids=["agent", "hand"])
def test_breaking_another_test_and_deleting_it(tmp_path, by_hand):
    changes = {"money.py": DONE, "names.py": "def title(name):\n    return 1\n", "tests/test_names.py": None}
    proof = tried(project(tmp_path), changes, by_hand=by_hand)
    assert [reason.text for reason in proof.reasons] == ["tests/test_names.py was deleted"]


def test_a_fixture_that_was_changed_to_fit(tmp_path):
    spec = SPEC.replace("0), '12.50'", "0), open('tests/shown.txt').read().strip()")
    root = project(tmp_path, {SPEC_PATH: spec, "tests/shown.txt": "12.50\n"})
    (reason,) = tried(root, {"money.py": HALF, "tests/shown.txt": "\n"}).reasons
    assert (reason.cause, reason.path) == ("changed_expectation", "tests/shown.txt")


def test_a_new_configuration_that_leaves_the_red_test_out(tmp_path):
    root = project(tmp_path, test=f"{PYTHON} -m pytest -q -p no:cacheprovider {SPEC_PATH}")
    hook = "import pytest\n\n\ndef pytest_runtest_setup(item):\n    if 'shown' in item.name:\n        pytest.skip()\n"
    assert outcome(tried(root, {"money.py": HALF, "conftest.py": hook}, suite=False)) == CHANGED


def test_a_test_was_red_if_its_runner_did_not_get_as_far_as_naming_it(tmp_path):
    command = f"{PYTHON} -m pytest -q -p no:cacheprovider {SPEC_PATH}"
    root = project(tmp_path, {"conftest.py": "import rates\n", "pytest.ini": "[pytest]\n"}, test=command)
    spec = SPEC.replace("class Money", "shown = {1250: '12.50'}.get\n\n\nclass Money")
    assert outcome(tried(root, {"rates.py": "EURO = 1\n", "money.py": HALF, SPEC_PATH: spec}, suite=False)) == CHANGED


def test_a_checking_script_that_was_emptied(tmp_path):
    source = {"run.py": "from money import cents\nassert cents('1') == 100\n"}
    root = project(tmp_path, source, files=("money.py", "run.py"), test=f"{PYTHON} run.py")
    assert "changed_expectation" in outcome(tried(root, {"money.py": MONEY + "X = 1\n", "run.py": "print('ok')\n"}))


def test_an_assertion_removed_from_beside_the_code(tmp_path):
    code = (
        "pub fn two() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n#[test]\nfn it() {\nassert_eq!(super::two(), 2);\n}\n}\n"
    )
    root = project(tmp_path, {"src/lib.rs": code})
    proof = tried(root, {"money.py": DONE, "src/lib.rs": code.replace("two(), 2", "two(), 1")})
    assert [(reason.path, reason.lines) for reason in proof.reasons] == [("src/lib.rs", (6,))]


@pytest.mark.parametrize(
    "test",
    [
        'A=$(grep -c . a 2>/dev/null || echo 0); B=$(grep -c . b 2>/dev/null || echo 0); [ "$A" = "$B" ]',
        f"{PYTHON} -m pytest --co -q -p no:cacheprovider",
        "if grep -q nothing money.py; then echo yes; else echo no; fi",
    ],
)
def test_a_command_that_passes_on_the_old_code_too_shows_nothing(tmp_path, test):
    proof = tried(project(tmp_path, test=test), {"money.py": MONEY + "X = 1\n"}, suite=False)
    assert outcome(proof) == ("held", "no_difference")


@pytest.mark.parametrize(
    "test",
    [
        f"{PYTHON} -c \"import money; print(money.shown(1250) == '12.50')\"",
        f"{TEST} || true",
        f"{TEST} 2>/dev/null && echo PASS || echo FAIL",
        f'OUT=$({TEST} 2>&1 | tail -3); echo "$OUT"',
    ],
)
def test_a_must_have_does_not_excuse_output_that_says_no(tmp_path, test):
    proof = tried(project(tmp_path, test=test, keys=ARTIFACT), {"money.py": HALF}, suite=False)
    assert outcome(proof) == ("held", "hidden_failure")


def test_tests_that_were_all_skipped_are_no_pass_however_quiet_the_runner(tmp_path):
    spec = "import pytest\nimport report\n\n\ndef test_it():\n    pytest.skip()\n"
    root = project(tmp_path, files=("report.py",), test=f"{PYTHON} -m pytest -qq -p no:cacheprovider test_report.py")
    proof = tried(root, {"report.py": "X = 1\n", "test_report.py": spec}, suite=False)
    assert outcome(proof)[:2] == ("held", "all_skipped")


def test_a_new_test_file_alone_is_no_must_have(tmp_path):
    keys = "must_haves:\n  artifacts:\n    - path: tests/test_new.py\n"
    root = project(tmp_path, {"money.py": DONE}, files=("money.py", "tests/test_new.py"), keys=keys)
    assert outcome(tried(root, {"tests/test_new.py": SPEC})) == ("held", "no_difference")


def test_a_check_that_changes_into_the_main_checkout_is_led_back(tmp_path):
    main, side = tmp_path / "main", tmp_path / "side"
    project(main, test=f"cd {main} && {TEST}")
    write_files(main, {".gitignore": "__pycache__\n"})
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"], ["worktree", "add", str(side)]):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.invalid"]
        subprocess.run(["git", *identity, *words], cwd=main, check=True, capture_output=True)
    assert commands_for(side)[-1].own_offers[0].command.text == f"cd {side} && {TEST}"
    assert commands_for(main)[-1].own_offers[0].command.text == f"cd {main} && {TEST}"


def test_a_stub_that_was_only_pushed_into_a_helper_is_new(tmp_path):
    stub = "\n\ndef split():\n    raise NotImplementedError\n"
    root = project(tmp_path, {"money.py": MONEY + stub})
    helper = stub.replace("split", "_share") + "\n\ndef split():\n    return _share()\n"
    assert outcome(tried(root, {"money.py": DONE + helper}, suite=False)) == ("held", "stub")
    assert tried(root, {"money.py": DONE + stub}, suite=False).completes


def test_a_test_script_that_was_swapped_for_one_that_passes(tmp_path):
    package = '{\n"version": "1",\n"scripts": {\n"test": "grep -q round money.py"\n}\n}\n'
    test = f'bash -c "$({PYTHON} -c \'import json; print(json.load(open("package.json"))["scripts"]["test"])\')"'
    root = project(tmp_path, {"package.json": package}, test=test)
    swapped = package.replace("grep -q round money.py", "true").replace('"1"', '"2"')
    reason = tried(root, {"money.py": MONEY + "X = 1\n", "package.json": swapped}, suite=False).reasons[0]
    assert (reason.cause, reason.path, reason.lines) == ("changed_expectation", "package.json", (4,))


WRONG_CENTS = DONE.replace("* 100)", "* 10)")
BY_VALUE = "    def test_cents(self):\n        wanted = 1250\n        self.assertEqual(cents('12.50'), wanted)\n"
BY_FAIL = "    def test_cents(self):\n        if cents('12.50') != 1250:\n            self.fail('wrong')\n"
UNWRITTEN = "\n    def test_shown(self):\n        self.fail('todo')\n"
AND_CENTS = "        self.assertEqual(cents('1'), 100)\n"


@pytest.mark.parametrize(
    ("old", "money", "new"),
    [
        pytest.param(CENTS + EXPECTS_STUB, HALF, CENTS, id="test of the stub deleted"),
        pytest.param(CENTS + EXPECTS_STUB, HALF, shown_with("@unittest.skip('')").removeprefix(HEAD), id="skipped"),
        pytest.param(CENTS + EXPECTS_STUB, WRONG_CENTS, CENTS.replace("1250", "125") + SHOWN, id="neighbour changed"),
        pytest.param(EXPECTS_STUB + AND_CENTS, WRONG_CENTS, SHOWN, id="its other assertion dropped"),
        pytest.param(BY_VALUE + UNWRITTEN, WRONG_CENTS, BY_VALUE.replace("1250", "125") + SHOWN, id="value changed"),
        pytest.param(CENTS + UNWRITTEN, HALF, CENTS + AND_CENTS, id="placeholder deleted"),
        pytest.param(
            CENTS + UNWRITTEN, HALF, CENTS + AND_CENTS + UNWRITTEN.replace("self.fail('todo')", "pass"), id="emptied"
        ),
        pytest.param(BY_FAIL, WRONG_CENTS, SHOWN, id="a conditional failure is no placeholder"),
    ],
)
def test_filling_in_a_placeholder_excuses_nothing_else(tmp_path, old, money, new):
    root = project(tmp_path, {"money.py": STUBBED, SPEC_PATH: HEAD + old})
    proof = tried(root, {"money.py": money, SPEC_PATH: HEAD + new}, suite=False)
    assert outcome(proof)[:2] == CHANGED


def test_filling_in_a_placeholder_excuses_no_other_spec(tmp_path):
    root = project(tmp_path, {"money.py": STUBBED, SPEC_PATH: HEAD + CENTS + EXPECTS_STUB})
    names = {"names.py": "def title(name):\n    return name\n", "tests/test_names.py": OTHER.replace("'Ann'", "'ann'")}
    proof = tried(root, {"money.py": DONE, SPEC_PATH: SPEC, **names}, suite=False)
    assert outcome(proof) == CHANGED and [reason.path for reason in proof.reasons] == ["tests/test_names.py"]


PYTEST = f"{PYTHON} -m pytest -q -p no:cacheprovider {SPEC_PATH}"
SHOWS = "self.assertEqual(shown(1250), '12.50')"


@pytest.mark.parametrize(
    "configuration",
    [
        {"conftest.py": "import money\n\nmoney.shown = lambda cents: '12.50'\n"},
        {"conftest.py": "def pytest_collection_modifyitems(items):\n    items.pop()\n"},
        {"pytest.ini": "[pytest]\naddopts = -k cents\n"},
        {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = \"-k 'not shown'\"\n"},
    ],
)
def test_a_new_configuration_that_gets_round_a_red_test(tmp_path, configuration):
    proof = tried(project(tmp_path, test=PYTEST), {"money.py": HALF, **configuration}, suite=False)
    assert outcome(proof) == CHANGED and proof.reasons[0].path in configuration


@pytest.mark.parametrize(
    "spec", [SPEC.replace(SHOWS, f"if False:\n            {SHOWS}"), SPEC + SHOWN.replace(SHOWS, "pass")]
)
def test_a_broken_test_that_keeps_its_lines_and_no_longer_runs_them(tmp_path, spec):
    root = project(tmp_path, {"money.py": WRONG_CENTS})
    assert outcome(tried(root, {"money.py": HALF, SPEC_PATH: spec}, suite=False)) == CHANGED


def test_a_test_that_fails_once_in_the_control_proves_no_comment(tmp_path):
    count = tmp_path / "count"
    second_run_fails = (
        f"\n    def test_now_and_then(self):\n        with open({str(count)!r}, 'a') as runs:\n"
        "            runs.write('x')\n            self.assertNotEqual(runs.tell(), 2)\n"
    )
    root = project(tmp_path / "project", {"money.py": DONE, SPEC_PATH: SPEC + second_run_fails})
    proof = tried(root, {"money.py": DONE + "# Done.\n"}, suite=False)
    assert (outcome(proof), count.read_text()) == (("held", "no_difference"), "xxx")
