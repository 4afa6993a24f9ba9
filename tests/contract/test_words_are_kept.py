"""One property over every writing command on every real project: a write removes only bookkeeping.

The test has a judgement of its own. Each word of a removed line must be in GSD's vocabulary below, in a title that
the project keeps, or in the text that the same command added; or the line is still in the file, or in an archive.
No command of a project is run: the only one that is ever approved is `HARMLESS`.
"""

import os
import re
import shutil
from collections import Counter

import pytest

from gsd_tui.services.workspace import Workspace
from tests.projects import plan
from tests.services.drafts.drafting import Script
from tests.support import CORPUS, REPOSITORY, copy_corpus, read_files, write_files

OWN_TASK = "Count the mites"
HARMLESS = "test -f mites.txt"
WORK = ["--exec", "echo counted > mites.txt", "--test", HARMLESS, "--no-suite", "--acknowledge"]
BOOKKEEPING = set(
    """
    phase phases plan plans milestone status current focus last activity session stopped resume file updated name
    desc progress percent total completed complete executed executing execution planning planned ready not started
    pending none verifying verification verified execute awaiting next context gathered unknown archived shipped
    summary paused tbd the and for all yet gsd run deferred roadmap created done milestones requirements defining
    approved spec discuss marked transitioned new start operator steps added with completion human needed
    """.split()  # noqa: SIM905
)
# Its labels and states, where a UAT file repeats or counts its tests.
IN_UAT = set(
    """
    result pass passed issue issues skipped blocked failed testing partial diagnosed number expected user human response
    items item outstanding severity reported reason blocker major minor cosmetic
    """.split()  # noqa: SIM905
)


class Careful(Script):
    """Approves our own command, and declines all else."""

    attended = True

    def approve(self, approval):
        return [offer.command if offer.command.text == HARMLESS else None for offer in approval.offers]

    def ask(self, prompt):
        return None


def run(root, command):
    """Only a command that may run something needs a person to say what."""
    is_running = command[0] in ("do-next-task", "quick", "verify-phase")
    found = (Careful if is_running else Script)(root, *command)
    (root / "mites.txt").unlink(missing_ok=True)
    return found


def words(text):
    return re.findall(r"[^\W\d_]{3,}", re.sub(r"\S*phases/\S+[A-Z]\.md|\S*\.continue-here\.md", "", text).lower())


def phases_at_hand(project):
    phases = [phase for phase in project.current_phases if phase.roadmap_line]
    stated = project.find_phase(project.position.phase)
    return {phase.id: phase for phase in (*phases[:1], *phases[-1:], *filter(None, [stated]))}.values()


def writing_commands(project):
    """Each is a list of commands that follow each other. One that the project refuses writes nothing."""
    opening = ["new-milestone", "--name", "Next", "--phase", "Fresh start"]
    yield [["add-phase", "Mite counts"]]
    yield [["capture", "an idea"], ["todo", "add", "a", "chore"], ["todo", "done", "1"]]
    yield [["pause", "--note", "Back soon"], ["pause"], ["resume"]]
    yield [["resume"]]
    yield [["resume", "--discard"]]
    yield [["doctor", "--fix", "--yes"], ["refresh-roadmap"]]
    yield [["synthesize-roadmap", "--apply", "--guidance", "- Swarm alerts"]]
    yield [["complete-milestone", project.milestone or "v1.0", "--force", "--yes"], opening]
    for phase in phases_at_hand(project):
        yield [["add-phase", "Mite counts", "--after", phase.id]]
        yield [["settle", phase.id, how] for how in ("accept", "reopen", "skip", "reopen", "done")]
        yield [["discuss-phase", phase.id, "--decision", "Use paint", "--acknowledge"]]
        guidance = "- Count mites\n  Acceptance: They are counted"
        yield [["plan-phase", phase.id, "--apply", "--force", "--acknowledge", "--guidance", guidance]]
        finishing = [["record-done", task.id, "--attest", "Seen"] for task in phase.open_tasks[:3]]
        yield [*finishing, ["complete-phase", phase.id, "--attest", "Seen"]]
        yield [["do-next-task", task.id, "--force", *WORK] for task in phase.tasks if task.title == OWN_TASK]
    yield [["quick", "count", "mites", *WORK]]
    for phase in [phase for phase in project.live_phases if phase.verification.path and phase.is_built][-2:]:
        yield [["verify-phase", phase.id], ["verify-phase", phase.id, "--attest", "Seen"]]
    for phase in [phase for phase in project.live_phases if phase.uat_tests][-3:]:
        tests = [*(test for test in phase.uat_tests if test.outcome != "pass"), *phase.uat_tests][:3]
        yield [*(["uat", "answer", phase.id, test.number, "pass"] for test in tests), ["uat", "accept", phase.id]]


def lost_lines(before, after, titles):
    changed = [path for path in {*before, *after} if before.get(path) != after.get(path)]
    old, new = ({path: files.get(path, b"").decode(errors="replace") for path in changed} for files in (before, after))
    added = Counter(line for path in changed for line in new[path].splitlines())
    gone = Counter(line for path in changed for line in old[path].splitlines())
    added, gone = added - gone, gone - added
    known = BOOKKEEPING | titles | {word for line in added for word in words(line)}
    for path in changed:
        allowed = known | (IN_UAT if "UAT" in path else set())
        staying = " ".join(word for word in words(new[path]) if word not in allowed)
        for line in filter(gone.__contains__, _without_tags(old[path])) if path.endswith(".md") else ():
            said = [word for word in words(line) if word not in allowed]
            value = (line.partition(": ")[2] or line).strip()
            is_there = (len(said) >= 3 and " ".join(said) in staying) or (value.count(" ") > 1 and value in new[path])
            if said and not (
                is_there or any(line.encode() in after[other] for other in after if "milestones/" in other)
            ):
                yield path, line


def _without_tags(text):
    return [line for line in text.splitlines() if not re.fullmatch(r"\s*</?\w+>\s*", line)]


def add_own_plans(root):
    """A plan to run in each phase at hand, whose command is ours."""
    project = Workspace(root).project()
    for phase in (phase for phase in phases_at_hand(project) if phase.path):
        number = phase.path.rpartition("/")[2].partition("-")[0]
        write_files(root, {f"{phase.path}/{number}-90-PLAN.md": plan(OWN_TASK, files=["mites.txt"], test=HARMLESS)})


def losses(root):
    """Each line of the project as it was that a command lost, and the commands that wrote."""
    add_own_plans(root)
    start = read_files(root / ".planning")
    _date_alike(root / ".planning", start)
    project = Workspace(root).project()
    names = [*(phase.title for phase in project.phases), *(milestone.name for milestone in project.milestones)]
    titles = set(words(" ".join([*names, *((phase.path or "").rpartition("/")[2] for phase in project.phases)])))
    found, writers = [], set()
    for commands in writing_commands(project):
        before = start
        for command in commands:
            run(root, command)
            after = read_files(root / ".planning")
            lost = lost_lines(before, after, titles)
            lost = [(path, line) for path, line in lost if line.encode() in start.get(path, b"")]
            found += [f"{' '.join(command[:4])}: {path}: {line[:200]}" for path, line in lost]
            writers |= {command[0]} if after != before else set()
            before = after
        _restore(root / ".planning", start, before)
    return found, writers


def _restore(folder, start, now):
    for path in now.keys() - start.keys():
        (folder / path).unlink()
        for parent in (folder / path).parents:
            if any(parent.iterdir()):
                break
            parent.rmdir()
    changed = {path: data for path, data in start.items() if now.get(path) != data}
    _date_alike(write_files(folder, changed), changed)


def _date_alike(folder, paths):
    """Whether a verification is stale, and so what a command does, must not depend on the order of our writes."""
    for path in paths:
        os.utime(folder / path, (1_700_000_000, 1_700_000_000))


def test_the_judgement_sees_a_lost_note_and_lets_a_status_go():
    before = {"STATE.md": b"Status: Ready to plan\nStopped at: waiting for Ann\n"}
    assert list(lost_lines(before, {"STATE.md": b"Status: Executing\n"}, set())) == [
        ("STATE.md", "Stopped at: waiting for Ann")
    ]


@pytest.mark.external
@pytest.mark.parametrize("name", CORPUS)
def test_no_command_loses_a_word_of_a_real_project(tmp_path, name):
    found, writers = losses(copy_corpus(name, tmp_path))
    assert found == [] and len(writers) >= 5 and "quick" in writers


def test_the_commands_that_run_something_write_and_lose_nothing(tmp_path):
    shutil.copytree(REPOSITORY / "gsd_tui/demos/gsd-project/.planning", tmp_path / "project/.planning")
    found, writers = losses(tmp_path / "project")
    assert found == [] and writers >= {"do-next-task", "quick", "verify-phase"}


def with_notes(text, notes):
    """A note in each cell and at the end of each line, but for headings, keys and what names a file or a task."""

    def noted(piece):
        notes.append("note" + "".join(chr(ord("a") + int(digit)) for digit in f"{len(notes):03}"))
        return f"{piece.rstrip()} ({notes[-1]}) "

    def noted_line(line):
        if line.startswith("|"):
            first, *cells = line.strip("|").split("|")
            return line if first.strip() in ("ID", "---") else "|".join(["", first, *map(noted, cells), ""])
        return noted(line) if " " in line and not (line.startswith("#") or line.endswith(":")) else line

    return "".join(noted_line(line) + "\n" for line in text.splitlines())


@pytest.mark.parametrize(
    "commands",
    [
        [["set-task", "p2-2", "--status", "blocked", "--priority", "low"], ["set-task", "p2-2", "--status", "pending"]],
        [["add-task", "Count mites", "--acceptance", "They are counted"], ["refresh-roadmap", "--yes"]],
        [["do-next-task", "p2-2", *WORK, "--allow-all", "--attest", "Seen"]],
        [["plan-phase", "2", "--apply", "--force", "--guidance", "- Count mites\n  Acceptance: They are counted"]],
        [["synthesize-roadmap", "--apply", "--guidance", "- Swarm alerts"]],
        [
            *(["record-done", task, "--attest", "Seen"] for task in ("p2-2", "p2-3")),
            ["complete-phase", "2", "--attest", "Seen"],
        ],
    ],
    ids=lambda commands: commands[-1][0],
)
def test_no_command_loses_a_note_in_daltons_files(tmp_path, commands):
    root, notes = tmp_path / "project", []
    shutil.copytree(REPOSITORY / "gsd_tui/demos/dalton-project/planning", root / "planning")
    for path in (root / "planning/roadmap.md", root / "planning/phases/phase_2.md"):
        path.write_text(with_notes(path.read_text("utf-8"), notes), "utf-8")
    start = read_files(root / "planning")
    for command in commands:
        assert run(root, command).error == ""
    after = {path: data for path, data in read_files(root / "planning").items() if not path.startswith(".drafts")}
    assert after != start and [note for note in notes if note.encode() not in b"".join(after.values())] == []
