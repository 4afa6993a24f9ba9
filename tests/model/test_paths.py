import pytest

from gsd_tui.model.paths import is_denied, is_under, matches, normalised


@pytest.mark.parametrize("path", ["..", "a/../../b", "/etc/x", "~/x", "C:\\x", "..\\x", "a\0b"])
def test_a_path_that_leads_outside_has_no_plain_form(path):
    assert normalised(path) is None


@pytest.mark.parametrize("path", ["a/b", "./a//b/", "a\\b", "a/c/../b"])
def test_spellings_of_one_path(path):
    assert normalised(path) == "a/b"


def test_denied_paths():
    assert all(map(is_denied, [".git/config", "web/Node_Modules/x", "secrets/a", ".env", "a/.env.example"]))
    assert not any(map(is_denied, [".github/x", ".gitignore", "src/secrets.py", "env"]))
    assert not is_denied("a/.env.example", named=True)
    assert is_denied(".env", named=True)
    assert is_denied("secrets/.env.example", named=True)


@pytest.mark.parametrize(
    ("path", "pattern", "expected"),
    [
        ("src/a.py", "src/*.py", True),
        ("src/x/a.py", "src/*.py", False),
        ("src/a.py", "src/**/*.py", True),
        ("src/x/y/a.py", "src/**", True),
        ("src/A.py", "src/a.p?", False),
        ("app/[id]/page.tsx", "app/[id]/*", True),
        ("app/i/page.tsx", "app/[id]/*", False),
        ("a/" * 60 + "b", "**/a/" * 30 + "c", False),
    ],
)
def test_globs(path, pattern, expected):
    assert matches(path, pattern) is expected


def test_a_folder_holds_itself_but_not_its_namesakes():
    assert [is_under(path, "src") for path in ("src", "src/a", "src2/a")] == [True, True, False]
