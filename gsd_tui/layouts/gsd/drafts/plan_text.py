"""One task of a draft as a PLAN file."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

from gsd_tui.layouts.outline import Entry, same_words
from gsd_tui.markdown.frontmatter import quoted, scalar
from gsd_tui.model.paths import is_glob
from gsd_tui.runners.evidence import cleaned

MANUAL = "manual"
_STRUCTURE = re.compile(
    r"<(?=!--|/?(?:objective|context|tasks?|feature|name|files?|read_first|action|behavior|implementation|instructions"
    r"|verify|automated|manual|acceptance_criteria|done|verification|success_criteria|output|decision|options"
    r"|what-built|how-to-verify|resume-signal)(?:[\s/>]|$))",
    re.IGNORECASE,
)


class NewPlan(NamedTuple):
    """`number` is as file names spell it, and `depends_on` holds task ids."""

    id: str
    number: str
    path: str
    entry: Entry
    depends_on: tuple[str, ...] = ()

    @property
    def files(self) -> list[str]:
        return [*self.entry["files"], *self.entry["deletes"]]

    @property
    def commands(self) -> list[str]:
        return [cleaned(command) for command in self.entry["tests"] if not same_words(command, MANUAL)]


def plan_text(
    plan: NewPlan, phase_name: str, wave: int, sources: Sequence[str], read_first: Sequence[str], background: str
) -> str:
    """`sources` are the planning files behind it, and `background` is what the draft says of all of its tasks."""
    entry = plan.entry
    criteria = [f"- {_text(criterion)}" for criterion in entry["acceptance"]]
    checks = [f"<automated>{_command(command)}</automated>" for command in plan.commands]
    task = [
        f"<name>Task 1: {_text(entry.title)}</name>",
        *([f"<files>{_text(', '.join(plan.files))}</files>"] if plan.files else []),
        *_block("read_first", [f"- {_text(path)}" for path in read_first]),
        *_block("action", [_text("\n\n".join(filter(None, (entry.prose or entry.title, background))))]),
        *_block("verify", checks or ["Check each acceptance criterion by hand."]),
        *_block("acceptance_criteria", criteria),
        f"<done>{_text('; '.join(entry['acceptance']))}</done>",
    ]
    tasks = ['<task type="auto">', *task, "</task>"]
    for check in entry["checkpoint"]:
        tasks += ["", *_checkpoint(entry.title, check)]
    blocks = [
        ["---", *_keys(plan, phase_name, wave), "---"],
        _block("objective", [_text(" ".join(entry["goal"]) or entry.title)]),
        _block("context", [f"@{_text(path)}" for path in sources]),
        _block("tasks", ["", *tasks, ""]),
        _block("success_criteria", criteria),
    ]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _keys(plan: NewPlan, phase_name: str, wave: int) -> list[str]:
    entry = plan.entry
    concrete = [path for path in entry["files"] if not (is_glob(path) or path.endswith("/"))]
    return [
        f"phase: {_value(phase_name)}",
        f"plan: {_value(plan.number)}",
        f"title: {_value(entry.title)}",
        "type: execute",
        f"wave: {wave}",
        _listed("depends_on", plan.depends_on),
        _listed("files_modified", entry["files"]),
        *([_listed("files_deleted", entry["deletes"])] if entry["deletes"] else []),
        f"autonomous: {'false' if entry['checkpoint'] else 'true'}",
        _listed("requirements", entry["requirements"]),
        *(["gap_closure: true", _listed("gap_ids", entry["gaps"])] if entry["gaps"] else []),
        "must_haves:",
        "  truths:",
        *(f"    - {_value(truth)}" for truth in entry["acceptance"]),
        "  artifacts:" + ("" if concrete else " []"),
        *(f"    - path: {_value(path)}" for path in concrete),
        "  key_links: []",
    ]


def _checkpoint(title: str, check: str) -> list[str]:
    return [
        '<task type="checkpoint:human-verify" gate="blocking">',
        "<name>Check by hand</name>",
        f"<what-built>{_text(title)}</what-built>",
        f"<how-to-verify>{_text(check)}</how-to-verify>",
        "<resume-signal>Say that it holds, or what is wrong.</resume-signal>",
        "</task>",
    ]


def _block(tag: str, lines: Sequence[str]) -> list[str]:
    return [f"<{tag}>", *lines, f"</{tag}>"]


def _text(text: str) -> str:
    """Only the plan's own tags are escaped, so that `List<String>` and `sort <in` reach their reader as typed."""
    return _STRUCTURE.sub("&lt;", text)


def _command(command: str) -> str:
    """An escaped `&&` tells a reader that all of the command is escaped, even what stands in quotes."""
    return html.escape(f"true && {command}", quote=False) if _STRUCTURE.search(command) else command


def _value(text: str) -> str:
    """Tags are looked for in the whole file, frontmatter included."""
    return _STRUCTURE.sub(r"\\u003c", quoted(text) if text.lower() in ("null", "true", "false") else scalar(text))


def _listed(key: str, values: Sequence[str]) -> str:
    return f"{key}: [{', '.join(map(_value, values))}]"
