"""One property over every writing command on every real project: a write removes only bookkeeping.

The test has a judgement of its own. Each word of a removed line must be in GSD's vocabulary below, in a title that
the project keeps, or in the text that the same command added; or the line is still in the file, or in an archive.
"""

import re
from collections import Counter

import pytest

from gsd_tui.services.workspace import Workspace
from tests.services.drafts.drafting import Script
from tests.support import CORPUS, copy_corpus, read_files, write_files

BOOKKEEPING = set(
    """
    phase phases plan plans milestone status current focus last activity session stopped resume file updated name
    desc progress percent total completed complete executed executing execution planning planned ready not started
    pending none verifying verification verified execute awaiting next context gathered unknown archived shipped
    summary paused tbd the and for all yet gsd run deferred roadmap created done milestones requirements defining
    approved spec discuss marked transitioned new start operator steps added with completion
    """.split()  # noqa: SIM905
)
# Its labels and states, where a UAT file repeats or counts its tests.
IN_UAT = set(
    """
    result pass passed issue issues skipped blocked failed testing partial diagnosed number expected user human response
    items item outstanding severity reported reason blocker major minor cosmetic
    """.split()  # noqa: SIM905
)


def words(text):
    return re.findall(r"[^\W\d_]{3,}", re.sub(r"\S*phases/\S+[A-Z]\.md|\S*\.continue-here\.md", "", text).lower())


def writing_commands(project):
    """Each is a list of commands that follow each other. One that the project refuses writes nothing."""
    phases = [phase for phase in project.current_phases if phase.roadmap_line]
    at_hand = project.find_phase(project.position.phase)
    chosen = {phase.id: phase for phase in (*phases[:1], *phases[-1:], *filter(None, [at_hand]))}
    opening = ["new-milestone", "--name", "Next", "--phase", "Fresh start"]
    yield [["add-phase", "Mite counts"]]
    yield [["capture", "an idea"], ["todo", "add", "a", "chore"], ["todo", "done", "1"]]
    yield [["pause", "--note", "Back soon"], ["pause"], ["resume"]]
    yield [["resume"]]
    yield [["doctor", "--fix", "--yes"], ["refresh-roadmap"]]
    yield [["synthesize-roadmap", "--apply", "--guidance", "- Swarm alerts"]]
    yield [["complete-milestone", project.milestone or "v1.0", "--force", "--yes"], opening]
    for phase in chosen.values():
        yield [["add-phase", "Mite counts", "--after", phase.id]]
        yield [["settle", phase.id, how] for how in ("accept", "reopen", "skip", "reopen", "done")]
        yield [["discuss-phase", phase.id, "--decision", "Use paint", "--acknowledge"]]
        guidance = "- Count mites\n  Acceptance: They are counted"
        yield [["plan-phase", phase.id, "--apply", "--force", "--acknowledge", "--guidance", guidance]]
        finishing = [["record-done", task.id, "--attest", "Seen"] for task in phase.open_tasks[:3]]
        yield [*finishing, ["complete-phase", phase.id, "--attest", "Seen"]]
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


def losses(root):
    """Each line of the project as it was that a command lost, and how many commands wrote."""
    start = read_files(root / ".planning")
    project = Workspace(root).project()
    names = [*(phase.title for phase in project.phases), *(milestone.name for milestone in project.milestones)]
    titles = set(words(" ".join([*names, *((phase.path or "").rpartition("/")[2] for phase in project.phases)])))
    found, writes = [], 0
    for commands in writing_commands(project):
        before = start
        for command in commands:
            Script(root, *command)
            after = read_files(root / ".planning")
            lost = lost_lines(before, after, titles)
            lost = [(path, line) for path, line in lost if line.encode() in start.get(path, b"")]
            found += [f"{' '.join(command[:4])}: {path}: {line[:200]}" for path, line in lost]
            writes, before = writes + (after != before), after
        _restore(root / ".planning", start, before)
    return found, writes


def _restore(folder, start, now):
    for path in now.keys() - start.keys():
        (folder / path).unlink()
        for parent in (folder / path).parents:
            if any(parent.iterdir()):
                break
            parent.rmdir()
    write_files(folder, {path: data for path, data in start.items() if now.get(path) != data})


def test_the_judgement_sees_a_lost_note_and_lets_a_status_go():
    before = {"STATE.md": b"Status: Ready to plan\nStopped at: waiting for Ann\n"}
    assert list(lost_lines(before, {"STATE.md": b"Status: Executing\n"}, set())) == [
        ("STATE.md", "Stopped at: waiting for Ann")
    ]


@pytest.mark.external
@pytest.mark.parametrize("name", CORPUS)
def test_no_command_loses_a_word_of_a_real_project(tmp_path, name):
    found, writes = losses(copy_corpus(name, tmp_path))
    assert found == [] and writes >= 5
