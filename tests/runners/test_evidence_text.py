import subprocess

import pytest

from gsd_tui.runners.evidence import cleaned, expects_failure, found_no_tests, is_placeholder, quoted_commands, rerooted
from tests.support import write_files


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a 2&gt;&amp;1 &amp;&amp; grep 'List&lt;T&gt;' f", "a 2>&1 && grep 'List<T>' f"),
        ("a &amp;&amp; grep '&amp;lt;' f", "a && grep '&lt;' f"),
        ("a && grep '() =&gt; Promise&lt;void&gt;' f.ts", "a && grep '() => Promise<void>' f.ts"),
        ("grep -q '&lt;script&gt;' out.html", None),
        ("grep -q 'Tom &amp; Ann' out", None),
        ("curl 'localhost/?a=1&copy=2&lt=3'", None),
        ("`a` && `b`", None),
        ("\r\n    a \\\r\n      b\r\n    c\r\n  ", "a \\\n  b\nc"),
        ("`npm test`", "npm test"),
        ("\n  ```bash\n  a\n  b\n  ```\n", "a\nb"),
        ("<![CDATA[ a && grep '&gt;' f ]]>", "a && grep '&gt;' f"),
        ("$ make", "make"),
    ],
)
def test_cleaned(written, meant):
    assert cleaned(written) == (meant or written)


@pytest.mark.parametrize(
    "text",
    [
        *("", "-", "MISSING — Wave 0 creates it", "N/A", "none.", "(manual)", "Manual: click Start", "# nothing yet"),
        *("Open the page and look", "make sure that the page loads", "<command>", 'echo "MISSING - no test"', "TBD"),
    ],
)
def test_placeholders(text):
    assert is_placeholder(text)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "pytest",
            "node --test",
            "nox",
            "CI=1 npm test",
            "Rscript check.R",
            "R CMD check .",
            "[ -f a ]",
            "./manual.sh",
        ),
        *(
            "# first\nmake",
            "grep 'the end of the file' f",
            "manual-check all",
            "! grep MISSING f",
            "{ a; }",
            "mytool run",
        ),
    ],
)
def test_commands_are_no_placeholders(text):
    assert not is_placeholder(text)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("cd /Users/ann/code/old && make", "cd ROOT && make"),
        ("cd /home/ann/old/web && make", "cd ROOT/web && make"),
        ("cd /home/ann/code/web", "cd ROOT"),
        ("cd /home/ann/clients/pkg", "cd ROOT"),
        ("cd ~/x/shop/later", "cd ROOT/later"),
        ("cd /srv/old; cat /srv/old/new.txt", "cd ROOT; cat ROOT/new.txt"),
        ('cd "D:\\My Work\\old\\web" && make', 'cd "ROOT/web" && make'),
        ("cd /d D:\\work\\old", "cd ROOT"),
        ("cd /d/work/old/", "cd ROOT/"),
        ("cd /Users/ann/My\\ Work/old", "cd ROOT"),
        ("git -C /var/home/ann/old log", "git -C ROOT log"),
        ("grep x /home/ann/dev/old/web/a.js /home/ann/dev/old/web/*.ts", "grep x ROOT/web/a.js ROOT/web/*.ts"),
        ("node -e \"require('/home/ann/old/web/a.js')\"", "node -e \"require('ROOT/web/a.js')\""),
        ("cd /tmp/x && /usr/bin/env a >/dev/null", None),
        ("SDK=/home/ann/Android/Sdk ~/.cargo/bin/web", None),
        ("grep '/api/web' f; curl http://localhost/home/a/b/web; sed 's/a/b/'", None),
    ],
)
def test_rerooted(tmp_path, written, meant):
    root = write_files(tmp_path / "shop", {"web/a.js": "", "pkg/__init__.py": ""})
    assert rerooted(written, root) == (meant or written).replace("ROOT", str(root))


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_an_awkward_root_stays_a_path(tmp_path, quote):
    root = write_files(tmp_path / 'it\'s "$(a)" `b`', {"web/a": "found"})
    command = rerooted(f"cd {quote}/home/ann/old/web{quote} && cat a", root)
    assert subprocess.run(["bash", "-c", command], cwd=tmp_path, capture_output=True).stdout == b"found"


def test_quoted_commands():
    prose = (
        "Run `npm test`, then `CI=1 pytest -q`; see `src/a.py`, `make_item()`, `node`, `test passes`, `grep -c`,\n"
        "`./a.json`, `git stash`, `pytest <file>` and `npm test` again, or `./check.sh` and `go test ./...`.\n"
        "```bash\ncd web\nmake\n```\n```python\nmake = 1\n```\n```\n$ cargo test\nok\n```\n"
    )
    expected = ["npm test", "CI=1 pytest -q", "./check.sh", "go test ./...", "cd web\nmake", "cargo test"]
    assert quoted_commands(prose) == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("\x1b[33m==== 2 skipped, 1 warning in 0.1s ====\x1b[0m\r\n", True),
        ("1 passed, 2 skipped in 0.1s", False),
        ("Ran 2 tests in 0.0s\n\nOK (skipped=2)", True),
        ("Ran 3 tests in 0.0s\n\nOK (skipped=2)", False),
        ("?   \ta/b\t[no test files]\nok  \ta/c\t0.1s [no tests to run]", True),
        ("?   \ta/b\t[no test files]\nok  \ta/c\t(cached)", False),
        ("--- SKIP: TestA (0.00s)\nPASS\nok  \ta/c\t0.1s", True),
        ("test result: ok. 0 passed; 0 failed; 4 filtered out", True),
        ("test result: ok. 10 passed; 0 failed\ntest result: ok. 0 passed; 0 failed", False),
        ("5 tests, 0 failures, 5 excluded", True),
        ("0 tests, 0 failures (5 excluded)", True),
        ("2 tests, 0 failures (5 excluded)", False),
        ("1 doctest, 5 tests, 0 failures, 5 skipped", False),
        ("build finished", False),
        ("", False),
    ],
)
def test_found_no_tests(output, expected):
    assert found_no_tests(output) is expected


@pytest.mark.parametrize(
    ("name", "rest", "expected"),
    [
        ("Task 1 (RED): cover the parser", "", True),
        ("Write failing tests for the parser", "", True),
        ("Add parser tests", "<done>The new tests fail because there is no parser.</done>", True),
        ("Add parser tests", "<done>The suite exits non-zero (RED).</done>", True),
        ("Parser (RED → GREEN)", "", False),
        ("Write failing tests, then implement the parser", "", False),
        ("Add the parser", "<action>Confirm that the new tests fail. Then write it.</action>", False),
        ("Add the parser", "<done>The summary records the RED output. A failing input is shown in red.</done>", False),
        ("Fix the failing tests", "", False),
    ],
)
def test_expects_failure(name, rest, expected):
    assert expects_failure(f'<task tdd="true"><name>{name}</name>{rest}</task>') is expected


@pytest.mark.parametrize("folder", ["~/", "$HOME/", "C:/"])
def test_a_home_or_a_drive_by_itself_is_no_checkout(tmp_path, folder):
    assert rerooted(f"cd {folder} && ls", tmp_path) == f"cd {folder} && ls"
