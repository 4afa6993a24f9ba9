import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import frontmatter, quoted, scalar, with_key


def read(lines, lead=""):
    return frontmatter(Document(f"{lead}---\n{lines}\n---\n# Body\n"))


def test_every_scalar_stays_as_typed():
    assert read("plan: 01\nv: 1.10\nok: no\nDepends-On: [01, 03]").data == {
        "plan": "01",
        "v": "1.10",
        "ok": "no",
        "depends_on": ["01", "03"],
    }


@pytest.mark.parametrize("lead", ["\ufeff", "\n\n", "<!--\nLicence\n-->\n", "# SPDX-License-Identifier: MIT\n"])
def test_what_may_come_before_it(lead):
    assert read("status: passed", lead).text("status") == "passed"


def test_a_no_break_space_is_a_space():
    assert read("files:\n\u00a0\u00a0-\u00a0a.py\nstatus:\u00a0passed").data == {"files": ["a.py"], "status": "passed"}


def test_a_rule_at_the_top_is_no_frontmatter():
    document = Document("---\n\nSome words here.\n## Phase 1: One\n---\n")
    assert (frontmatter(document).data, len(document.headings)) == ({}, 1)


@pytest.mark.parametrize(
    "broken",
    ["note: `code` first", "note: a: b", 'note: "\\$"', 'note: "a" b', "no key here", "n: [a, b", "n: *a", "n: \x01"],
)
def test_broken_yaml_still_gives_its_other_keys(broken):
    found = read(f"wave: 2\n{broken}\ndepends_on: [01-01]\nfiles:\n  - a.py\n  - @b.py\nstatus: passed")
    assert found.error
    assert found.error_line > 1
    assert [found.texts(key) for key in ("depends_on", "files", "status")] == [["01-01"], ["a.py", "@b.py"], ["passed"]]


def test_broken_nested_lists_are_salvaged():
    found = read("must_haves:\n  truths:\n    - `a` works\n  artifacts:\n    - path: a.py\n      provides: x: y")
    assert found.data["must_haves"] == {"truths": ["`a` works"], "artifacts": [{"path": "a.py", "provides": "x: y"}]}


def test_deep_nesting_and_alias_bombs_are_refused():
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
    assert "alias" in read(bomb).error
    assert "nest" in read("a: " + "[" * 200_000).error


def test_half_written_frontmatter_says_so():
    found = frontmatter(Document("---\nwave: 1\ndepends_on: [0"))
    assert (found.closed, found.text("wave")) == (False, "1")


@given(st.text(max_size=20))
def test_any_text_reads_back(text):
    assert yaml.load(f"k: {quoted(text)}", yaml.BaseLoader) == yaml.load(f"k: {scalar(text)}", yaml.BaseLoader)
    assert read(f"k: {quoted(text)}").data == {"k": text}


def test_a_key_keeps_its_quotes_comment_and_neighbours():
    text = (
        '---\r\nStatus: "old"  # why\r\nplan: 01\r\nprogress:\r\n    done: 1\r\nlist:\r\n- a\r\n---\r\nstatus: body\r\n'
    )
    document = Document(text)
    for key, value in (("status", "new"), ("progress.done", "2"), ("progress.total", "3"), ("list", None), ("n", "x")):
        document = with_key(document, key, value)
    assert document.text == (
        '---\r\nStatus: "new"  # why\r\nplan: 01\r\nprogress:\r\n    done: 2\r\n    total: 3\r\nn: x\r\n'
        "---\r\nstatus: body\r\n"
    )
