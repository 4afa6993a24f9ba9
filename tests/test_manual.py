"""The manual stays true: its links lead somewhere, and its commands, options and settings exist."""

import re
import shlex
import tomllib
from itertools import takewhile

import pytest
from markdown_it import MarkdownIt

from gsd_tui.cli.options import SHELL_ONLY, split_arguments
from gsd_tui.commands.parsing import group, parse
from gsd_tui.commands.table import COMMANDS
from gsd_tui.store.settings import Settings
from tests.support import REPOSITORY, run_cli, status, write_files

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CONTRIBUTING.md", *sorted(REPOSITORY.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
GLOBAL_OPTIONS = {"-C", "--layout", "--workstream", "--help", "--version"}


def blocks_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def inline_of(page, *kinds):
    return [token for block in blocks_of(page) for token in block.children or () if token.type in kinds]


def fences_of(page, *languages):
    return [block.content for block in blocks_of(page) if block.type == "fence" and block.info in languages]


def anchors_of(page):
    """As GitHub makes them."""
    blocks = blocks_of(page)
    titles = (blocks[at + 1] for at, block in enumerate(blocks) if block.type == "heading_open")
    texts = ("".join(token.content for token in title.children).lower() for title in titles)
    return {re.sub(r"[^\w\- ]", "", text).replace(" ", "-") for text in texts}


def calls_in(script):
    """The words after `gsd-tui` on each line that starts with it, up to a pipe, a redirection or a comment."""
    script = script.replace("\\\n", " ")
    for start in re.finditer(r"^(?:\$ )?gsd-tui\b", script, re.MULTILINE):
        words = shlex.shlex(script[start.end() :], posix=True, punctuation_chars="|&;<>\n#")
        words.whitespace, words.commenters, words.whitespace_split = " ", "", True
        yield list(takewhile(lambda word: word.strip("|&;<>\n#") or not word, words))


@every_page
def test_links_lead_to_a_file_and_a_heading(page):
    links = [token.attrs.get("href") or token.attrs["src"] for token in inline_of(page, "link_open", "image")]
    broken = []
    for link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if "://" not in link and not (target.exists() and (not anchor or anchor in anchors_of(target))):
            broken.append(link)
    assert not broken


def test_the_readme_leads_to_every_page():
    linked = {REPOSITORY / token.attrs["href"] for token in inline_of(PAGES[0], "link_open")}
    assert set(PAGES[1:]) <= linked


@every_page
def test_the_commands_of_examples_are_accepted(page):
    for script in fences_of(page, "sh", "console"):
        for call in calls_in(script):
            words = split_arguments(call).words
            assert not words or words[0] in SHELL_ONLY or parse(words)


@every_page
def test_a_command_in_a_sentence_has_the_options_that_it_is_given(page):
    unknown = []
    for code in (token.content for token in inline_of(page, "code_inline")):
        words = code.removeprefix("gsd-tui ").split()
        command = COMMANDS.get(" ".join(words[:2])) or COMMANDS.get("".join(words[:1]))
        if command:
            known = GLOBAL_OPTIONS | {param.spelling for param in command.params}
            unknown += [code for option in re.findall(r"(?<![\w-])--[a-z-]+", code) if option not in known]
        elif code.startswith("gsd-tui ") and words[0].islower() and words[0] not in {*SHELL_ONLY, *GLOBAL_OPTIONS}:
            unknown += [] if words[1:] == [] and group(words[0]) else [code]
    assert not unknown


@every_page
def test_the_examples_of_settings_are_valid(page):
    for text in fences_of(page, "toml"):
        # An example may give one key in two ways.
        for example in [text] if text.startswith("[") else text.splitlines():
            assert Settings.model_validate(tomllib.loads(example))


def first_example(name):
    return list(calls_in(fences_of(REPOSITORY / "docs" / name, "sh")[0]))


def test_the_first_example_of_drafting_leaves_a_task_to_run(tmp_path):
    assert {run_cli(tmp_path, *call).returncode for call in first_example("drafts.md")} == {0}
    assert status(tmp_path)["next"]["task"] == "p1-1"


def test_the_first_example_of_dalton_goes_from_an_empty_folder_to_a_closed_phase(tmp_path):
    *drafting, begin, finish, close = first_example("dalton.md")
    assert [run_cli(tmp_path, *call).returncode for call in (*drafting, begin)] == [0, 0, 5]
    test = "from unittest import TestCase\nfrom .tools import ALL\nclass T(TestCase):\n def test(_): assert ALL\n"
    write_files(tmp_path / "src/lib", {"tools.py": "ALL = ['saw']\n", "test_tools.py": test})
    assert "PROOF proven p1-1" in run_cli(tmp_path, *finish, "--yes").stdout
    assert "COMPLETE_PHASE_DONE (1)" in run_cli(tmp_path, *close).stdout
