import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document, Splice
from gsd_tui.markdown.fields import field
from gsd_tui.markdown.inline import as_cell, as_text, fenced
from gsd_tui.markdown.tables import tables
from gsd_tui.markdown.tags import tag_text, tags
from tests.support import SHARED, needs_corpus

LINES = st.text(alphabet="ab #-|`\f\u2028\udc80", max_size=6)
ENDED_LINES = st.lists(st.tuples(LINES.filter(bool), st.sampled_from(["\n", "\r\n", "\r"])), min_size=1, max_size=8)


def titles(text):
    return [heading.title for heading in Document(text).headings]


@given(ENDED_LINES, st.booleans(), st.data())
def test_an_edit_changes_only_its_span(lines, bom, data):
    pieces = [line + ending for line, ending in lines]
    start = data.draw(st.integers(0, len(lines)))
    end = data.draw(st.integers(start, len(lines)))
    lead = "\ufeff" * bom
    edited = Document(lead + "".join(pieces)).replaced(start, end, ["new"])
    before, after = lead + "".join(pieces[:start]), "".join(pieces[end:])
    assert edited.text.removeprefix(before).removesuffix(after) in ("new\n", "new\r\n", "new\r")


@given(st.text(alphabet="a\n\r\ufeff\f", max_size=12))
def test_no_edit_gives_the_same_text(text):
    assert Document(text).edited([]).text == text


def test_new_lines_follow_the_file_and_an_open_end_stays_open():
    assert Document("a\r\nb").inserted(2, ["c"]).text == "a\r\nb\r\nc"
    assert Document("").inserted(0, ["a"]).text == "a\n"


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlap"):
        Document("a\nb\n").edited([Splice(0, 2, []), Splice(1, 2, [])])


def test_examples_and_comments_are_not_structure():
    text = "---\n# note: a\nk: v\n---\n# One\n````\n```\n# Code\n```\n````\n<!--\n# Gone\n-->\n<details>\n## Two ##\n"
    assert titles(text) == ["One", "Two"]


@pytest.mark.parametrize("opener", ["```", "~~~ sh", "<!-- half"])
def test_a_block_that_never_closes_hides_nothing(opener):
    assert titles(f"# One\n{opener}\n## Two\n") == ["One", "Two"]


def test_a_no_break_space_is_a_space():
    document = Document("##\u00a0Phase\u00a01\n-\u00a0[\u00a0]\u00a0Task\n")
    assert (document.section("phase 1").line, lists.items(document)[0][2:]) == (0, (" ", "Task"))
    assert lists.with_tick(document.lines[1], True) == "-\u00a0[x]\u00a0Task"


@pytest.mark.parametrize("text", ["a|b", "a\\|b", "\\d", "a\\\\|"])
def test_a_cell_reads_back(text):
    (table,) = tables(Document(f"| A | B |\n|-|-|\n| {as_cell(text)} | end |\n"))
    assert table.rows[0].cells[1:] == ["end"]


def test_a_section_ends_at_its_own_level():
    document = Document("## ✅ **Gaps**\ntext\n### Inner\nmore\n\n---\n\n## Next\n")
    assert document.body(document.section("gaps")) == "text\n### Inner\nmore"


def test_a_table_survives_empty_rows_and_pipes_in_cells():
    text = "Title\n| A | B |\n|--|:-:|\n| x \\| y | 1 |\n\n| | |\n| `a|b` | 2 |\n\n| C |\n|---|\n| 3 |\n"
    first, second = tables(Document(text))
    assert [row.cells for row in first.rows] == [["x | y", "1"], ["`a|b`", "2"]]
    assert (first.column("b"), [row.cells for row in second.rows]) == (1, [["3"]])


def test_a_cell_keeps_its_width_and_a_short_row_grows():
    (table,) = tables(Document("| A | B | C |\n|---|---|---|\n| one      | two |\n"))
    assert table.rows[0].with_cell(0, "1").source == "| 1        | two |"
    assert table.rows[0].with_cell(2, as_cell("a|b\nc")).cells == ["one", "two", "a|b c"]


@pytest.mark.parametrize("line", ["**Goal**: Ship", "**Goal:** Ship", "goal: Ship", "- **GOAL** (short): Ship"])
def test_every_spelling_of_a_field(line):
    assert field(Document(line), "goal").value == "Ship"


@pytest.mark.parametrize("text", ["# Title", "```", "a <!-- b", "- [x] done", "</task>", "---", "a\n## b"])
def test_a_users_text_stays_text(text):
    document = Document(f"{as_text(text)}\n# After\n")
    assert (titles(document.text), lists.items(document), tags("<task>\n" + document.text, "task")[0].closed) == (
        ["After"],
        [],
        False,
    )


def test_a_fence_outgrows_its_text():
    assert titles("\n".join([*fenced("```\n# Inside\n````"), "# After"])) == ["After"]


def test_tags_need_not_be_xml():
    text = 'Each `<task>` has one.\n<task type="auto">a < b && <T>\n<task>second, of a <task> list</task>\n<task/>'
    assert [(tag.attribute("type"), tag.text, tag.closed) for tag in tags(text, "task")] == [
        ("auto", "a < b && <T>", False),
        ("", "second, of a <task> list", True),
    ]
    assert tag_text("see <automated> below <automated>make</automated>", "automated") == "make"


@pytest.mark.external
@needs_corpus
def test_no_heading_of_a_real_roadmap_differs_from_commonmark():
    parser = MarkdownIt("commonmark", {"html": False}).disable(["inline", "lheading"])
    roadmaps = sorted(SHARED.glob("corpus/**/*ROADMAP.md"))
    assert roadmaps
    for path in roadmaps:
        document = Document(path.read_text("utf-8"))
        tokens = parser.parse(document.text)
        expected = [token.map[0] for token in tokens if token.type == "heading_open" and token.level == 0]
        assert [heading.line for heading in document.headings] == expected, path


@pytest.mark.parametrize(
    ("block", "span"),
    [("status: passed\ngaps:\n  - one\n", (2, 6)), ("\nstatus: passed\n", None), ("note: this\nis prose\n", None)],
)
def test_below_a_title_only_a_block_of_keys_is_frontmatter(block, span):
    document = Document(f"# Report\n\n---\n{block}---\n")
    assert (document.frontmatter_span, document.headings[0].title) == (span, "Report")
