"""Markdown, wrapping and the picture of waves, as the text of their rows."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsd_tui.model.task import Task
from gsd_tui.ui.draw import markdown
from gsd_tui.ui.draw.document import document_blocks
from gsd_tui.ui.draw.inline import styled
from gsd_tui.ui.draw.lines import chop, text_of, width_of, wrap
from gsd_tui.ui.pages.waves import wave_picture
from tests.support import CORPUS, SHARED, needs_corpus

PIECES = [
    *("\n", "\r\n", " ", "    ", "\t", "---\n", "```\n", "~~~", "<!--", "-->", "\x1b", "\ufeff", "\udcff", "a: b"),
    *("# ", "- ", "- [x] ", "1. ", "> ", "**", "*", "_", "`", "[a](b)", "|", "|-|-|\n", "\\", "word", "漢字", "❤️"),
    *("<task>", "</task>", "<files>", "</files>", "<details>", "<summary>", "</summary>", "</details>"),
]
TABLE = "| Id | What |\n|---|---|\n| 1 | `Lend` a tool to a neighbour who asks for one |\n"


def rows(blocks, width=40):
    return [text_of(row).rstrip() for block in blocks for row in block.rows(width)]


def drawn(text, width=40):
    return rows(document_blocks("a.md", text), width)


def test_a_plan_shows_its_frontmatter_and_tags():
    text = (
        '---\nfiles:\n  - a.py\n---\n<task type="auto">\n  <name>Do it</name>\n  <action>\n    - First\n'
        "      - Nested\n  </action>\n  <verify><automated>ls **/*_a_*</automated></verify>\n</task>\n<T> stays\n"
    )
    assert drawn(text) == [
        "▎ files:",
        "▎   • a.py",
        "task type=auto",
        "│ name  Do it",
        "│ action",
        "│ │ • First",
        "│ │   • Nested",
        "│ verify  automated  ls **/*_a_*",
        "<T> stays",
    ]


def test_wrapped_prose_is_joined_and_labelled_lines_are_not():
    line = "A sentence that its writer wrapped by hand, near to the"
    assert drawn(f"{line}\nmargin.\n", 80) == [f"{line} margin."]
    assert drawn(f"expected: {line}\nresult: pass\n", 80) == [f"expected: {line}", "result: pass"]


def test_lists_and_quotes_nest_and_a_link_shows_only_its_words():
    text = "1. [One](http://a.example)\n   - [ ] two\n\n     > a &lt; b\n     > - ~~c~~\n-\n<!-- a\n# b -->\n[d](e)"
    assert drawn(text) == ["1. One", "   ○ two", "", "     ▎ a < b", "     ▎ • c", "•", "<!-- a", "# b -->", "d"]


def test_a_list_in_an_indented_tag_is_a_list_and_tags_add_no_blank_rows():
    item = "An item that is long enough to have been wrapped by hand"
    text = f"<a1>\n    Do:\n    - {item}\n    - Next\n\n</a1>\n\nEnd\n"
    assert drawn(text, 80) == ["a1", "│ Do:", f"│ • {item}", "│ • Next", "│", "End"]


def test_chinese_needs_no_space_after_a_mark():
    assert [span for span in styled("**目标：**内容") if span[0]] == [("目标：", " bold"), ("内容", "")]


def test_only_the_lines_that_are_drawn_are_parsed(monkeypatch):
    parsed, parse = [], markdown._PARSER.parse
    monkeypatch.setattr(markdown._PARSER, "parse", lambda text: parsed.append(text) or parse(text))
    text = "".join(f"- item {at}\n  ```\n  # code\n\n  ```\n" for at in range(5000))
    blocks = document_blocks("a.md", text)
    assert rows(blocks[-5:]) == ["• item 4999", "   # code", ""]
    assert 0 < len("".join(parsed)) < 2000
    assert rows(blocks[:1500]).count("   # code") == 300


def test_code_is_never_structure():
    assert drawn("```md\n# not\n- [x] **a**\n```\n- [x] b") == [" # not", " - [x] **a**", "✓ b"]


def test_a_table_has_columns_where_they_fit_and_records_where_not():
    assert drawn(TABLE, 30) == [
        "Id │ What",
        "───┼──────────────────────────",
        "1  │ Lend a tool to a",
        "   │ neighbour who asks for",
        "   │ one",
    ]
    assert drawn(TABLE, 16)[1:4] == ["┌ Id: 1", "│ What: Lend a", "│ tool to a"]


def test_every_block_knows_its_line():
    blocks = document_blocks("a.md", f"\ufeff---\r\na: b\r\n---\r\n# T\r\n\r\n{TABLE}last")
    assert {block.text[:4]: block.place.line for block in blocks if block.text} == {
        "a: b": 2, "# T": 4, "| Id": 6, "| 1 ": 8, "last": 9,
    }  # fmt: skip


@pytest.mark.parametrize("text", ["__init__.py", "src/**/*.ts and lib/**/*.js", "a_b_c", "2 * 3 * 4", "[x] a[0](b)"])
def test_what_only_looks_like_a_mark_stays(text):
    assert text_of(styled(text)) == text


def test_chinese_breaks_between_characters():
    assert [text_of(row) for row in wrap([("a 广播开关状态", "")], 7)] == ["a 广播", "开关状", "态"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.integers(12, 60))
def test_any_text_is_drawn_within_the_width_and_in_order(text, width):
    blocks = document_blocks("a.md", text)
    assert all(width_of(row) <= width for block in blocks for row in block.rows(width))
    assert [block.place for block in blocks] == sorted(block.place for block in blocks)


@given(st.text("a 漢❤\ufe0f\u0301", max_size=80), st.integers(4, 20))
def test_chopping_loses_no_character(text, width):
    chopped = chop([(text[:7], "bold"), (text[7:], "")], width)
    assert "".join(map(text_of, chopped)) == text
    assert all(width_of(row) <= width for row in chopped)


def test_the_picture_joins_each_task_to_its_nearest_dependencies():
    needs = {"a": (1, ""), "b": (2, "a"), "c": (2, "a"), "d": (3, "abc"), "e": (3, "cz")}
    tasks = [Task(id, "1", "T", "p", wave=wave, depends_on=tuple(after)) for id, (wave, after) in needs.items()]
    assert [row.removesuffix("ready").rstrip() for row in rows(wave_picture(tasks), 32)] == [
        "    wave 1",
        "●   a T",
        "│   wave 2",
        "├─● b T",
        "● │ c T",
        "│ │ wave 3",
        "├─● d T",
        "●   e T           after z",
    ]


@pytest.mark.external
@pytest.mark.parametrize("name", CORPUS)
@needs_corpus
def test_no_word_of_a_real_document_is_lost(name):
    """Apart from the names of tags and languages, and the targets of links."""
    for path in (SHARED / "corpus" / name / ".planning").rglob("*.md"):
        text = path.read_text("utf-8")
        shown = "".join(map(str.strip, drawn(text, 400)))
        bare = re.sub(r"<[^<>\n]*>|\]\([^()\s]*\)|(?:```|~~~).*|&\w+;", " ", text)
        words = set(re.findall(r"[A-Za-z]{5,}", bare)).difference(re.findall(r"[A-Za-z]{5,}", shown))
        assert not [word for word in words if word not in shown], path
