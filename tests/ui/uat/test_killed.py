"""The real app in a terminal, killed outright."""

from gsd_tui.layouts.gsd.uat import uat_tests
from tests.reviews import FOLDER, UAT, pending, uat_project
from tests.support import run_cli
from tests.ui.on_a_terminal import app_to_kill


def results(root):
    return [test.outcome for test in uat_tests((root / UAT).read_text())]


def test_an_answer_that_the_screen_has_moved_on_from_is_never_lost(tmp_path):
    uat_project(tmp_path, pending(30))
    with app_to_kill(tmp_path) as type_until:
        type_until("u", "Wrap-up")
        type_until("iToo slow\x13", "Test 2 of 30")
    assert results(tmp_path)[:2] == ["issue", "pending"]
    with app_to_kill(tmp_path) as type_until:
        type_until("u", "Wrap-up")
        type_until("p", "Test 3 of 30")
        type_until("p" * 25, "Saved test")
    passed = results(tmp_path).count("pass")
    assert passed >= 1 and results(tmp_path) == ["issue", *["pass"] * passed, *["pending"] * (29 - passed)]
    assert run_cli(tmp_path, "uat", "answer", "1", "30", "skipped").returncode == 0
    assert results(tmp_path).count("pass") >= passed
    assert 'reported: "Too slow"' in (tmp_path / UAT).read_text()
    assert sorted(path.name for path in (tmp_path / FOLDER).glob("*UAT*")) == ["01-UAT.md"]
