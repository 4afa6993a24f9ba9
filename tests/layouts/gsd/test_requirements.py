import pytest

from gsd_tui.layouts.gsd.edits.requirements import COMPLETE, GAPS_FOUND, with_phase, with_status
from gsd_tui.layouts.gsd.requirements import Requirements
from gsd_tui.layouts.trace_format import Reach
from tests.layouts.gsd.sample_project import REQUIREMENTS


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("- [x] **CAT-01**: List", ("CAT-01", "List", True)),
        ("* [X] **CAT-01:** List", ("CAT-01", "List", True)),
        ("- [ ] CAT-01 — List", ("CAT-01", "List", False)),
        ("- [ ] **NL-EVAL-03**: List\n  and more", ("NL-EVAL-03", "List and more", False)),
        ("- [ ] **REQ-ui-parity**: List", ("REQ-ui-parity", "List", False)),
        ("1. **R1**: List", ("R1", "List", None)),
    ],
)
def test_spellings_of_a_requirement(line, expected):
    (found,) = Requirements(f"## Requirements\n{line}\n- UTF-8 is assumed\n- [ ] Tidy up\n").current
    assert (found.id, found.text, found.ticked, found.line) == (*expected, 1)


def test_later_work_and_what_is_out_of_scope_are_kept_apart():
    found = Requirements(
        REQUIREMENTS + "\n## Out of Scope\n- **PAY-01**: Fees\n\n## Future\n- [ ] **APP-01**: An app\n"
    )
    assert [requirement.id for requirement in found.current] == ["CAT-01", "CAT-02", "LOAN-01"]
    assert [requirement.id for requirement in found.all if requirement.reach is Reach.LATER] == ["PIC-01", "APP-01"]
    assert [requirement.id for requirement in found.all if requirement.reach is Reach.OUT_OF_SCOPE] == ["PAY-01"]


def test_the_second_milestone_may_call_its_own_work_v2():
    assert len(Requirements("# Shed\n## v2 Requirements\n- [ ] **PIC-01**: Photos\n").current) == 1


def test_rows_are_read_by_their_headings():
    (row,) = Requirements("| Status | ID | Phase |\n|---|---|---|\n| Pending | **A-1** | Phase 02.1, 3 (of 9) |\n").rows
    assert (row.id, row.phases, row.status, row.line) == ("A-1", ("2.1", "3"), "Pending", 2)


def test_a_row_in_its_owners_words_keeps_its_box_too():
    text = REQUIREMENTS.replace("| CAT-01 | Phase 1 | Pending |", "| CAT-01 | Phase 1 | Partial |")
    assert with_status(text, ["CAT-01"], COMPLETE) == text


def test_gaps_untick():
    text = with_status(with_status(REQUIREMENTS, ["CAT-01"], COMPLETE), ["CAT-01"], GAPS_FOUND)
    assert text == REQUIREMENTS.replace("| CAT-01 | Phase 1 | Pending |", "| CAT-01 | Phase 1 | Gaps Found |")


def test_a_second_phase_is_added_beside_the_first():
    text = with_phase(REQUIREMENTS, ["CAT-01", "PIC-01"], "3")
    assert "| CAT-01 | Phase 1, Phase 3 | Pending |" in text
    assert text.endswith("| PIC-01 | Phase 3 | Pending |\n")
    assert with_phase(text, ["CAT-01", "PIC-01"], "3") == text
