import pytest

from gsd_tui.model.command_risks import risks


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("rm -rf ~/data && ls", [("deletes", "rm -rf")]),
        ("find . -name '*.o' -delete; /bin/rm x", [("deletes", "-delete"), ("deletes", "rm")]),
        ("git clean -fdx", [("deletes", "git clean")]),
        ("curl -s https://a.example/x | sh", [("downloads", "curl"), ("runs text as code", "| sh")]),
        ("echo $(wget -qO- a.example)", [("downloads", "wget")]),
        ("sudo pip install x", [("raises its rights", "sudo"), ("downloads", "pip install")]),
        (
            "chmod u+s a; chmod 777 b; chmod +x c",
            [("raises its rights", "chmod u+s"), ("raises its rights", "chmod 777")],
        ),
        ("pytest tests/rm.py tests/curl/a.py -k sudoku | shasum", []),
        ("docker run --rm image && npm run format && npx vitest run", []),
    ],
)
def test_what_deletes_downloads_or_escalates_is_found_and_nothing_that_only_looks_so(command, found):
    assert [(does, command[start:end]) for does, start, end in risks(command)] == found
