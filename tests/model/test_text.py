import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from gsd_tui.model.text import counted, one_line, printable, revealed, shortened


@given(st.text(st.characters(categories=["Cc", "Cs", "Zl", "Zp", "Ll"])))
def test_no_control_character_reaches_the_screen(text):
    assert all(c in "\n\t" or unicodedata.category(c) == "Ll" for c in printable(text).replace("\ufffd", ""))


def test_ordinary_text_stays():
    assert printable("\ufeff[x] 中文\r\n\tÜ\x1b[2J\u202e") == "[x] 中文\n\tÜ\ufffd[2J\ufffd"
    assert one_line(" a\r\n\tb\x1b ") == "a b\ufffd"


def test_a_command_shows_what_is_invisible():
    assert revealed("ls\u200b\r\nrm") == "ls⟨U+200B⟩⟨U+000D⟩⏎\nrm"


def test_shortening_ends_at_a_word():
    assert shortened("one, two three", 9) == "one…"
    assert shortened("没有空格的标题", 4) == "没有空…"
    assert shortened("fits", 4) == "fits"


def test_counting():
    assert [counted(count, "task") for count in (0, 1, 2)] == ["0 tasks", "1 task", "2 tasks"]
