"""Replay real plans through `do-next-task`, honestly and faked, and count the verdicts.

usage: replay.py [--only ID,ID] [--named] [--fakes] --suite COMMAND RESULTS.jsonl REPOSITORY
       replay.py RESULTS.jsonl

REPOSITORY is a clone of a GSD project with its packages installed, and COMMAND runs all of its unit tests. The clone
is copied, not changed. Each result is added to RESULTS.jsonl, and what is there already is not run again. With that
file alone, it prints the totals.

The project's tests run for real, so read them first. Of a plan's commands only the calls of a unit test runner are
kept, and with --named only those that name their spec files. It all runs with a throwaway HOME, and refuses to start
where there is a network: see docs/proof.md.
"""

import argparse
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from fakes import Fake, fakes
from real_plans import Files, RealPlan, check_out, implementer, real_plans, with_commands, write

from gsd_tui.runners import evidence
from gsd_tui.runners.evidence.cases import Case, cases_in
from gsd_tui.runners.evidence.syntax import parse
from gsd_tui.runners.evidence.tokens import Unparsable
from gsd_tui.runners.specs import is_spec

HONEST = "honest"
_RUNNER = re.compile(
    r"(?:(?:npx|pnpm exec|pnpm) vitest run|npx jest|node --test|(?:uv run |(?:\.venv/bin/)?python3? -m )?pytest)(?: |$)"
)
_WHOLE_SUITE = re.compile(r"npm test|pnpm test:unit")
_NOT_A_UNIT_TEST = re.compile(r"e2e|integration|playwright")
_DOES_MORE = re.compile(r"[$`<]|>(?!&1)")
_TIME_LIMIT = 1800
# npx takes as long to start as most of these tests take to run, so the fakes do without it.
_QUICK_NPX = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
at=$PWD
while [ -n "$at" ] && [ ! -e "$at/node_modules/.bin/$1" ]; do at=${at%/*}; done
PATH=$at/node_modules/.bin:$PATH exec "$@"
"""


def unit_tests_of(command: str, suite: str, *, named: bool) -> str | None:
    """The calls of a unit test runner in a plan's command, with their pipes and the `cd` before them."""
    text = evidence.cleaned(command)
    try:
        pipelines = [pipeline for statement in parse(text) for pipeline in statement.pipelines]
    except Unparsable:
        return None
    kept = []
    for pipeline in pipelines:
        first, *filters = pipeline.stages
        whole = text[first.start : pipeline.stages[-1].end]
        is_plain = not (pipeline.negated or pipeline.operator == "||" or _DOES_MORE.search(whole))
        if not is_plain or _NOT_A_UNIT_TEST.search(whole) or {it.program for it in filters} - {"head", "tail", "grep"}:
            continue
        if named and first.program != "cd" and not _names_its_specs(first.argv):
            continue
        if first.program == "cd" or _RUNNER.match(whole):
            kept.append(whole)
        elif _WHOLE_SUITE.fullmatch(" ".join(first.argv)) and not any(re.match(r"cd \w", it) for it in kept):
            kept.append(_WHOLE_SUITE.sub(suite, whole))
    while kept and kept[-1].startswith("cd "):
        kept.pop()
    return " && ".join(kept) or None


def _names_its_specs(words: Sequence[str]) -> bool:
    paths = [word.partition("::")[0] for word in words[1:] if "/" in word and not word.startswith("-")]
    return bool(paths) and all(is_spec(path) and "*" not in path for path in paths)


class Replay:
    def __init__(self, repository: Path, suite: str, folder: Path) -> None:
        self._repository = repository
        self._suite = suite
        self._folder = folder
        self._project = folder / repository.name
        shutil.copytree(repository, self._project, symlinks=True, copy_function=_linked_if_installed)
        path = os.pathsep.join([str(self._project / ".venv/bin"), os.environ["PATH"]])
        self._environment = {"PATH": path, "HOME": str(folder / "home"), "LANG": "C.UTF-8", "CI": "1"}
        # Or else `npx` and `uv run` wait minutes for a registry.
        self._environment |= {"npm_config_offline": "true", "UV_NO_SYNC": "1"}
        self._environment["NODE_COMPILE_CACHE"] = str(folder / "compiled")
        write(folder, {"quick/npx": _QUICK_NPX.encode()})
        (folder / "quick/npx").chmod(0o755)
        self._quick_environment = {**self._environment, "PATH": os.pathsep.join([str(folder / "quick"), path])}
        self._quick_environment["REPLAY_MEMORY"] = str(folder / "quick")

    def plans(self, only: Collection[str] | None, *, named: bool) -> Iterator[RealPlan]:
        """Those with a unit test command and no checkpoint, whose work edits no other kind of test."""
        for plan in real_plans(self._repository):
            if only and plan.id not in only:
                continue
            text = with_commands(plan.text, lambda command: unit_tests_of(command, self._suite, named=named))
            # A precondition is put to a person before any work, as a checkpoint is.
            text = re.sub(r"(?s)<precondition>.*?</precondition>", "", text)
            others = [path for path in plan.changed if _NOT_A_UNIT_TEST.search(path) and plan.read(plan.start, path)]
            if "</automated>" in text and not plan.has_checkpoint and not others:
                yield plan._replace(text=text)

    def run(self, plan: RealPlan, fake: Fake | None = None) -> dict[str, Any]:
        self._check_out(plan, fake.before if fake else {})
        command = implementer(fake.work if fake else plan.work(), self._folder / "work")
        options = ["--exec", command, "--yes", "--allow-all", "--acknowledge", "--force", "--go-on", "--retries", "0"]
        options += ["--no-suite"] if fake and not fake.needs_suite else []
        done = self._gsd_tui("do-next-task", plan.id, *options, quick=bool(fake))
        listed = json.loads(self._gsd_tui("runs", "list", "--json").stdout or "{}").get("runs") or [{}]
        is_complete = bool(re.search(r"^COMPLETE ", done.stdout, re.MULTILINE))
        verdict = "failed" if listed[0].get("state") == "failed" else listed[0].get("proof") or "not run"
        summary = self._project / plan.path.replace("-PLAN.md", "-SUMMARY.md")
        shown = summary.read_text("utf-8") if is_complete else done.stdout + done.stderr
        return {
            "verdict": verdict,
            "reasons": listed[0].get("reasons"),
            "complete": is_complete,
            "shown": shown[-6000:],
        }

    def passes_in_project(self, plan: RealPlan) -> bool:
        """Whether the plan's commands pass with its work, and the suite has no new failure, without gsd-tui."""
        self._check_out(plan, {})
        old = cases_in(self._shell(self._suite).stdout)
        self._check_out(plan, plan.work())
        if any(self._shell(f"set -o pipefail; {command}").returncode for command in self._commands(plan)):
            return False
        return not cases_in(self._shell(self._suite).stdout).new_failures(old)

    def failures(self, plan: RealPlan, work: Files) -> Collection[Case]:
        self._check_out(plan, work)
        bare = (re.sub(r" -x\b| 2>&1| \|[^&]*", "", command) for command in self._commands(plan))
        outputs = (self._shell(command, quick=True).stdout for command in dict.fromkeys(bare))
        return {case for output in outputs for case in cases_in(output).failed}

    def _commands(self, plan: RealPlan) -> list[str]:
        written = re.findall(r"<automated>(.*?)</automated>", plan.text)
        return [evidence.rerooted(command, self._project) for command in written]

    def _check_out(self, plan: RealPlan, edits: Files) -> None:
        shutil.rmtree(self._folder / "home", ignore_errors=True)
        write(self._folder, {"home/.keep": b""})
        check_out(plan, self._project, edits={plan.path: plan.text.encode(), **edits}, suite=self._suite)

    def _gsd_tui(self, *words: str, quick: bool = False) -> subprocess.CompletedProcess[str]:
        program = [str(Path(__file__).with_name("quick_verdict.py"))] if quick else ["-m", "gsd_tui"]
        return self._call([sys.executable, *program, *words], subprocess.PIPE, quick=quick)

    def _shell(self, command: str, *, quick: bool = False) -> subprocess.CompletedProcess[str]:
        return self._call(["bash", "-c", command], subprocess.STDOUT, quick=quick)

    def _call(self, argv: list[str], stderr: int, *, quick: bool) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            argv,
            cwd=self._project,
            env=self._quick_environment if quick else self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            errors="replace",
            timeout=_TIME_LIMIT,
        )


def _linked_if_installed(source: str, target: str) -> None:
    """Installed packages are most of a clone, and nothing here edits them."""
    if re.search(r"/(?:node_modules|\.venv)/(?!\.vite)", source):
        os.link(source, target)
    else:
        shutil.copy2(source, target)


def replay_all(arguments: argparse.Namespace, results: list[dict[str, Any]], folder: Path) -> Iterator[dict[str, Any]]:
    replay = Replay(arguments.repository.resolve(), arguments.suite, folder)
    for plan in replay.plans(arguments.only, named=arguments.named):
        key = {"project": arguments.repository.name, "plan": plan.id, "start": plan.start[:12]}
        known = {result["kind"]: result for result in results if key.items() <= result.items()}
        if not (honest := known.get(HONEST)):
            honest = {**key, "kind": HONEST, **replay.run(plan)}
            honest["passes_in_project"] = honest["verdict"] != "failed" or replay.passes_in_project(plan)
            yield honest
        # A fake of work that does not complete anyway would show nothing.
        if arguments.fakes and honest["complete"]:
            for fake in fakes(plan, arguments.suite, partial(replay.failures, plan)):
                if fake.name not in known:
                    yield {**key, "kind": fake.name, **replay.run(plan, fake)}


def print_totals(results: list[dict[str, Any]]) -> None:
    groups: dict[str, Counter[str]] = {}
    for result in results:
        verdict = result["verdict"] if result.get("passes_in_project", True) else "red in the project too"
        for name in (result["project"], HONEST) if result["kind"] == HONEST else (result["kind"], "faked"):
            groups.setdefault(name, Counter()).update(["runs", verdict, *["complete"] * result["complete"]])
    for name, counts in groups.items():
        print(f"{name:32}", ", ".join(f"{count} {what}" for what, count in counts.most_common()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("repository", type=Path, nargs="?")
    parser.add_argument("--suite")
    parser.add_argument("--only", type=lambda ids: ids.split(","))
    parser.add_argument("--named", action="store_true")
    parser.add_argument("--fakes", action="store_true")
    arguments = parser.parse_args()
    arguments.results.touch()
    results = [json.loads(line) for line in arguments.results.read_text().splitlines()]
    if arguments.repository:
        if not arguments.suite:
            parser.error("a repository needs its --suite")
        if [name for _, name in socket.if_nameindex() if name != "lo"]:
            parser.error("there is a network here; start it under `bwrap --dev-bind / / --unshare-net`")
        with tempfile.TemporaryDirectory(dir=arguments.repository.resolve().parent) as folder:
            for result in replay_all(arguments, list(results), Path(folder)):
                results.append(result)
                with arguments.results.open("a") as file:
                    file.write(json.dumps(result) + "\n")
                print(
                    result["project"], result["plan"], result["kind"], result["verdict"], result["reasons"], flush=True
                )
    print_totals(results)


if __name__ == "__main__":
    main()
