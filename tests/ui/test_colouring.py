"""Code, diffs and a program's output in colour, as the spans of their rows."""

from hypothesis import given
from hypothesis import strategies as st

from gsd_tui.model.text import printable
from gsd_tui.ui.draw.ansi import ansi_spans
from gsd_tui.ui.draw.blocks import Place
from gsd_tui.ui.draw.code import JSON, SHELL, Source, code_blocks
from gsd_tui.ui.draw.diff import DiffLine, diff_blocks
from gsd_tui.ui.draw.document import document_blocks
from gsd_tui.ui.draw.lines import text_of

DIFF = """\
diff --git a/shop/money.py b/shop/money.py
index 1111111..2222222 100644
--- a/shop/money.py
+++ b/shop/money.py
@@ -10,3 +10,3 @@ class Till:
 def total():
-    return round(12.50)
+    return round(13.75)
 # the end
--- a/notes.sql
+++ /dev/null
@@ -1,2 +0,0 @@
--- a comment
-++ not a header
"""


def having(role, blocks):
    spans = (span for block in blocks for row in block.rows(80) for span in row)
    return "".join(text for text, roles in spans if role in roles.split())


def test_code_commands_and_json_are_coloured_by_language_or_file_name():
    assert having("keyword", code_blocks("def f():\n    return 1", "src/a.py")) == "defreturn"
    assert having("string", code_blocks('grep -q "a b" file', SHELL)) == '"a b"'
    assert having("number", code_blocks('{"a": 12}', JSON)) == "12"
    assert having("keyword", code_blocks("def f(): pass", "no-such-language")) == ""
    assert having("keyword", document_blocks("a.md", "```python\nimport os\n```\n")) == "import"
    assert having("number", document_blocks("config.json", '{"a": true}\n')) == "true"


@given(st.text("ab \"'$(){}`\\#\n\t<é漢", max_size=60), st.sampled_from([SHELL, JSON, "a.py", "a.md", "console"]))
def test_colouring_changes_no_character(text, language):
    lines = printable(text).split("\n")
    source = Source(lines, language)
    assert [text_of(source.spans(at)) for at in range(len(lines))] == lines


def test_a_diff_has_titles_line_numbers_and_the_changed_part_marked():
    blocks = diff_blocks(DIFF)
    assert [text_of(row).rstrip(" ─") for block in blocks for row in block.rows(60)] == [
        "shop/money.py",
        "   ⋯ class Till:",
        "  10  def total():",
        "  11 -    return round(12.50)",
        "  11 +    return round(13.75)",
        "  12  # the end",
        "",
        "notes.sql  deleted",
        "   1 --- a comment",
        "   2 -++ not a header",
    ]
    assert (having("removed_part", blocks), having("added_part", blocks)) == ("2.50", "3.75")
    assert having("keyword", blocks[:6]) == "defreturnreturn"
    added = [block.place for block in blocks if isinstance(block, DiffLine) and block.sign == "+"]
    assert added == [Place("shop/money.py", 11)]


def test_output_keeps_its_colours_and_no_other_escape():
    spans = ansi_spans("10%\r\x1b[2K\x1b[1;31mFAILED\x1b[0m a \x1b[32mok\x1b]8;;http://a.example\x1b\\\r")
    assert [span for span in spans if span[0]] == [("FAILED", "bad bold"), (" a ", ""), ("ok", "good")]
