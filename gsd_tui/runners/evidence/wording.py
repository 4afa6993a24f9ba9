"""Telling commands from prose, and undoing what Markdown and XML did to them."""

import html
import re
import textwrap

from gsd_tui.runners.evidence.syntax import parse
from gsd_tui.runners.evidence.tokens import QUOTED, Unparsable

_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{2,3}|#x[0-9A-Fa-f]{2});")
_ABOUT_MARKUP = re.compile(r"(?i)<|html|xml|svg|rss|escap|sanitiz|xss|entit|curl")
_FENCE = re.compile(r"^[ \t]*(```|~~~)[`~]*([\w-]*)[ \t]*\n(.*?)(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)([^\n]{1,2000}?)(?<!`)\1(?!`)")
_SHELL_FENCES = ("", "bash", "sh", "shell", "zsh", "console")
_PLACEHOLDER = re.compile(
    r"""(?i)(?:echo\s+["']?)?[\s(\[<*_-]*"""
    r"(?:missing|manual(?:ly)?|none|n/?a|tbd|todo|pending|skip(?:ped)?|no|not|human|visual(?:ly)?|see)(?![\w/=-]|\.\w)"
)
_PROGRAMS = {
    *("npm", "npx", "pnpm", "yarn", "bun", "bunx", "deno", "node", "tsc"),
    *("tsx", "vitest", "jest", "eslint", "prettier", "biome", "playwright", "turbo", "nx"),
    *("vite", "python", "python3", "pytest", "uv", "uvx", "poetry", "pipenv", "hatch"),
    *("tox", "nox", "ruff", "mypy", "pyright", "black", "flake8", "pip", "cargo"),
    *("rustc", "go", "gofmt", "golangci-lint", "mix", "elixir", "bundle", "rake", "rails"),
    *("rspec", "ruby", "php", "composer", "phpunit", "dotnet", "mvn", "gradle", "java"),
    *("swift", "xcodebuild", "flutter", "dart", "zig", "cmake", "ctest", "make", "just"),
    *("task", "bazel", "Rscript", "R", "bash", "sh", "zsh", "pwsh", "powershell"),
    *("docker", "podman", "kubectl", "helm", "terraform", "curl", "wget", "git", "gh"),
    *("adb", "psql", "sqlite3", "shellcheck", "rtk", "grep", "egrep", "rg", "test"),
    *("ls", "cat", "head", "tail", "wc", "find", "diff", "cmp", "jq"),
    *("yq", "awk", "sed", "stat", "cd", "timeout", "env"),
}
_RUN_ALONE = {"pytest", "make", "tox", "nox", "mypy", "pyright", "tsc", "vitest", "jest", "rspec", "phpunit", "ctest"}
_NEED_OPERANDS = {"grep", "egrep", "rg", "wc", "sh", "bash", "diff", "head", "tail", "cat", "sed", "awk", "jq"}
_SMALL_WORDS = re.compile(r"\b(?:the|that|is|are|should|sure|must|and|with|an|of|to|by|der|die|das|und)\b")
_SHELL_MARKS = re.compile(r"\s-{1,2}\w|&&|\|\||[|$=]")

_RED_TITLE = re.compile(
    r"\bRED\b|(?i:\b(?:write|add|author|create)\b.{0,30}\bfailing\b.{0,60}\b(?:tests?|specs?|stubs?)\b)"
)
_GOES_GREEN = re.compile(r"(?i)\bgreen\b|\bimplement|\bRED-first\b|\bRED evidence\b|\bmake\b.*\bpass|\band fix\b")
_STAYS_RED = re.compile(
    r"\bRED (?:state confirmed|is (?:acceptable|expected))|\bconfirmed RED\b|\bTDD RED\b|\bRED-Phase\b"
    r"|\b(?:fails?|fehl|non-zero|failed`|errors) \(?RED\b(?!\) when)"
    r"|(?i:\b(?:are|is|remain|stay) red until\b|\btests? (?:are |is )?expected to fail\b|\btests failing \("
    r"|\b(?:all|new) tests (?:should |must )?fail(?:\.|$| (?:with|because|until|initially|for now)\b)"
    r"|\btests? fails? (?:as expected|until)\b)"
)


def cleaned(command: str) -> str:
    """The command as its author would have typed it in a shell."""
    text = command.replace("\r\n", "\n").removeprefix("\ufeff")
    bare = text.strip()
    if bare.startswith("<![CDATA[") and bare.endswith("]]>"):
        return _unwrapped(bare[9:-3])
    return _decoded(_unwrapped(text))


def _unwrapped(text: str) -> str:
    if fence := _FENCE.fullmatch(text.strip()):
        text = fence[3]
    elif (span := _CODE_SPAN.fullmatch(text.strip())) and span[1] not in span[2]:
        text = span[2]
    return textwrap.dedent(text).strip().removeprefix("$ ")


def _decoded(text: str) -> str:
    """An entity outside quotes shows that all was escaped. Inside quotes alone, it may be what a grep looks for."""
    if "&amp;&amp;" in text or _ENTITY.search(QUOTED.sub("", text)):
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = text.replace("=&gt;", "=>")
    return text if _ABOUT_MARKUP.search(text) else text.replace("&lt;", "<").replace("&gt;", ">")


def is_placeholder(command: str) -> bool:
    """Whether the text stands where a command should, and is none."""
    lines = [line for line in cleaned(command).splitlines() if line.strip() and not line.lstrip().startswith("#")]
    text = "\n".join(lines).strip()
    if not re.search(r"\w", text) or re.fullmatch(r"<[^<>]*>|\{[^{};]*\}|\[\w[^\[\]]*\]", text):
        return True
    if _PLACEHOLDER.match(text):
        return not (text.startswith("echo") and re.search(r"&&|[|;\n]", QUOTED.sub("", text)))
    first, *rest = text.split()
    if re.match(r"""[\w.~-]*[/\\=$]|[\[({!"']""", first) or first in ("for", "if", "while", "echo", "printf"):
        return False
    unquoted = QUOTED.sub("", lines[0])
    if first not in _PROGRAMS and re.fullmatch(r"[A-Z][a-z]+[:,]?|`.*|[^\x00-\x7f].*", first):
        return True
    return len(rest) > 2 and not _SHELL_MARKS.search(unquoted) and len(_SMALL_WORDS.findall(unquoted)) > 1


def quoted_commands(prose: str) -> list[str]:
    """The commands in code spans and shell fences, in order and each once."""
    prose = prose.replace("\r\n", "\n")
    found, at = [], 0
    for fence in _FENCE.finditer(prose):
        found += [span[2] for span in _CODE_SPAN.finditer(prose, at, fence.start())]
        found += _fenced_commands(fence[3]) if fence[2].lower() in _SHELL_FENCES else []
        at = fence.end()
    found += [span[2] for span in _CODE_SPAN.finditer(prose, at)]
    return list(dict.fromkeys(filter(_is_command, map(cleaned, found))))


def _fenced_commands(block: str) -> list[str]:
    """A transcript's prompted lines, else the block as one script: a line may rely on an earlier `cd`."""
    return re.findall(r"^[ \t]*\$ (.*)", block, re.MULTILINE) or [block]


def _is_command(text: str) -> bool:
    try:
        commands = [command for statement in parse(text) for command in statement.commands() if command.argv]
    except Unparsable:
        return False
    if not commands or is_placeholder(text) or re.search(r"<[\w -]+>|(?<!/)\.\.\.|…", QUOTED.sub("", text)):
        return False
    program, *arguments = commands[0].argv
    if re.fullmatch(r"(?:\./|\.?venv/|bin/|scripts/)[\w./-]+", program):
        is_script = "." not in commands[0].program or program.endswith((".sh", ".py"))
        return is_script and not program.endswith("/") and (bool(arguments) or program.startswith("./"))
    if not arguments:
        return program in _RUN_ALONE
    if program == "test":
        return bool(re.search(r"(?:^| )(?:-\w+|!?=) ", " ".join(arguments)))
    if program == "git":
        return arguments[0] in ("diff", "log", "status", "grep", "show", "ls-files", "check-ignore", "rev-parse")
    if program in _NEED_OPERANDS and all(word.startswith("-") for word in arguments):
        return False
    return arguments[0] not in ("=", ":", "→") and (program in _PROGRAMS or commands[0].program in ("[", "[["))


def expects_failure(task_text: str) -> bool:
    """Whether the task ends with tests that fail on purpose. One that goes on from red to green does not."""
    name = re.search(r"<name>([^<]*)", task_text)
    title = (name[1] if name else task_text.strip().partition("\n")[0])[:300]
    if _GOES_GREEN.search(title):
        return False
    # The steps of any test-first task pass through red. Only its end state counts.
    outcome = re.sub(r"(?s)<(action|behavior|read_first)>.*?(?:</\1>|\Z)", "", task_text)
    return bool(_RED_TITLE.search(title) or _STAYS_RED.search(" ".join(outcome.split())))
