"""The project's whole suite, compared with the start test by test."""

import json

import pytest

from tests.services.proof.proving import DONE, OTHER, PYTHON, commands_for, outcome, project, tried

BROKEN = "def title(name):\n    return 1\n"
RED = OTHER.replace("'Ann'", "'Bob'")


def configured(root, command, source=None):
    return project(root, source, {"config.json": json.dumps({"workflow": {"test_command": command}})})


def test_a_new_failure_is_named_beside_an_old_one_and_goes_back_to_the_implementer(tmp_path):
    proof = tried(project(tmp_path, {"tests/test_red.py": RED}), {"money.py": DONE, "names.py": BROKEN})
    (reason,) = proof.reasons
    assert reason.text == "tests/test_names.py: Names.test_title fails now, and did not before this change"
    assert reason.path == "tests/test_names.py" and "1 != 'Ann'" in proof.tail


def test_an_old_failure_is_only_reported(tmp_path):
    proof = tried(project(tmp_path, {"tests/test_red.py": RED}), {"money.py": DONE})
    assert proof.verdict == "proven"
    assert [remark.text for remark in proof.remarks] == [
        "tests/test_red.py: Names.test_title failed before this change too"
    ]


def test_a_spec_that_did_not_load_before_hides_no_new_failure_and_makes_none(tmp_path):
    source = {"tests/test_later.py": "import later\n" + RED}
    root = configured(tmp_path, f"{PYTHON} -m pytest -q -p no:cacheprovider", source)
    proof = tried(root, {"money.py": DONE, "later.py": "X = 1\n", "names.py": BROKEN})
    assert proof.failed_tests == ("tests/test_names.py: Names::test_title",)


def test_a_failure_that_does_not_repeat_is_only_reported(tmp_path):
    mark = tmp_path / "seen"
    root = configured(tmp_path / "project", f"test -e {mark} || {{ touch {mark}; false; }}")
    proof = tried(root, {"money.py": DONE})
    assert proof.verdict == "proven" and "passed when run again" in proof.remarks[0].text


@pytest.mark.parametrize(
    ("command", "expected"), [("false", ("held", "suite_unclear")), ("! grep round money.py", ("failed", "regression"))]
)
def test_a_suite_that_names_no_test(tmp_path, command, expected):
    assert outcome(tried(configured(tmp_path, command), {"money.py": DONE})) == expected


def test_the_suite_is_the_configured_one_unless_it_is_switched_off(tmp_path):
    root = configured(tmp_path, "make all-tests")
    assert [offer.command.text for offer in commands_for(root)[-1].suite] == ["make all-tests"]
    assert commands_for(root, suite=False)[-1].suite == ()


def test_the_suite_has_the_projects_own_time_limit(tmp_path):
    config = {"workflow": {"test_command": "sleep 60", "test_gate_timeout": 1}}
    proof = tried(project(tmp_path, planning={"config.json": json.dumps(config)}), {"money.py": DONE})
    assert outcome(proof) == ("held", "suite_unclear") and "timed out after 1 s" in proof.headline
