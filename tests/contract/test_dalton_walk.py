"""All six commands in their order, as a Dalton user goes through a phase."""

import shutil

from tests.dalton_projects import PHASE_1, ROADMAP, read
from tests.support import REPOSITORY, run_cli, status, write_files

CODE = "def total(prices):\n    return sum(prices)\n"
SPEC = (
    "import unittest\nfrom server.prices import total\n\n"
    "class T(unittest.TestCase):\n    def test(self):\n        self.assertEqual(total([1, 2]), 3)\n"
)
GUIDANCE = "- Add up prices\n  Acceptance: 1 and 2 make 3\n  Files: server/prices.py\n"


def run(root, *words, exit_status=0):
    result = run_cli(root, "--layout", "dalton", *words)
    assert result.returncode == exit_status, result.stdout + result.stderr
    first, *rest = result.stdout.splitlines()
    assert first.startswith("ARGV {")
    assert exit_status or rest.pop() == f"DONE {words[0].lstrip('/')}"
    return rest


def finish_phase(root, phase, task):
    assert f'SELECT {task} "Add up prices"' in run(root, "/do-next-task", '{"dry_run":true}')
    assert run(root, "do-next-task", exit_status=5)[-1] == f"WAITING {task}"
    write_files(root, {"server/prices.py": CODE})
    assert any(line.startswith(f"COMPLETE {task} date=") for line in run(root, "do-next-task", "--yes"))
    assert status(root)["next"]["command"] == f"gsd-tui complete-phase {phase}"
    review = run(root, "review-phase", "--yes")
    assert review[0].startswith("CHECK test pass")
    assert run(root, "complete-phase", "--yes")[-1] == f"COMPLETE_PHASE_DONE ({phase})"
    assert (read(root).phase(phase).state, status(root)["problems"]) == ("complete", [])
    return review


def test_from_an_empty_folder(tmp_path):
    drafted = run(tmp_path, "synthesize-roadmap", "--guidance", "- Prices\n- Receipts")
    assert "DRAFT_READY path=planning/.drafts/roadmap_preview.md" in drafted
    assert f"APPLIED {ROADMAP}" in run(tmp_path, "synthesize-roadmap", "--apply")
    assert "DRAFT_READY path=planning/.drafts/phase_1.md" in run(tmp_path, "plan-phase", "--guidance", GUIDANCE)
    assert f"APPLIED {PHASE_1}" in run(tmp_path, "plan-phase", "1", "--apply")
    write_files(tmp_path, {"test_prices.py": SPEC})
    assert finish_phase(tmp_path, "1", "p1-1")[1:] == ["REVIEW phase 1: 0 findings in 1 file of 1 task"]
    assert status(tmp_path)["next"]["command"] == "gsd-tui plan-phase 2"


def test_from_a_project_edited_by_hand(tmp_path):
    roadmap = "\ufeff# Till\n\nOur own words.\n\n## phase 1: Setup\n\n## Phase 2 - Prices\n\n"
    roadmap += "Active: Two planning/phases/phase_2.md\n"
    files = {
        ROADMAP: roadmap,
        "planning/archive/phase_01.md": '- [x] p1-1 "Start"\n',
        "planning/phases/phase_02.md": '# Phase 2: Prices\n\n## Tasks\n\n- [x] p2-1 "Choose a currency"\n\nEuros.\n',
    }
    write_files(tmp_path, {path: text.replace("\n", "\r\n") for path, text in files.items()} | {"test_prices.py": SPEC})
    run(tmp_path, "synthesize-roadmap", "--guidance", "- Receipts", "--apply")
    run(tmp_path, "plan-phase", "2", "--guidance", GUIDANCE, "--apply")
    assert "p2-1 was closed without evidence" in finish_phase(tmp_path, "2", "p2-2")[1]
    assert run(tmp_path, "refresh-roadmap") == ["NORMALIZED roadmap.md"]
    assert read(tmp_path).position.phase == "3"
    for path, words in ((ROADMAP, b"Our own words."), ("planning/archive/phase_2.md", b"Euros.")):
        data = (tmp_path / path).read_bytes()
        assert words in data
        assert data.count(b"\n") == data.count(b"\r\n")


def test_the_demos_first_task_fails_until_its_note_is_followed(tmp_path):
    root = shutil.copytree(REPOSITORY / "gsd_tui/demos/dalton-project", tmp_path / "demo")
    assert (status(root)["next"]["task"], status(root)["problems"]) == ("p2-2", [])
    run(root, "do-next-task", exit_status=5)
    source = root / "pantry/shopping.py"
    source.write_text(source.read_text() + "\n")
    quietly = ("--test", "python3 -m unittest tests/test_shopping.py 2>/dev/null", "--yes")
    assert run(root, "do-next-task", *quietly, exit_status=1)[-1].startswith("TEST fail")
    source.write_text(source.read_text().replace("] = item.amount", "] += item.amount"))
    assert any(line.startswith("COMPLETE p2-2") for line in run(root, "do-next-task", "--yes"))
