"""A finished phase of one plan, and its verification."""

import json

from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import frontmatter
from tests.projects import gsd_project, plan, summary
from tests.services.running import run
from tests.support import write_files

FOLDER = "phases/01-catalog"
REPORT = f".planning/{FOLDER}/01-VERIFICATION.md"
APP = "from db import all_tools\n\n\ndef listing():\n    return sorted(all_tools())\n"
SOURCE = {
    "app.py": APP,
    "db.py": "def all_tools():\n    return ['saw', 'drill']\n",
    "try.sh": "grep -q sorted app.py\n",
}
LISTED, SORTED = "Every tool is listed", "Tools are sorted by name"
REQUIREMENTS = (
    "## v1 Requirements\n\n- [x] **CAT-01**: List tools\n\n## Traceability\n\n"
    "| Requirement | Phase | Status |\n|---|---|---|\n| CAT-01 | Phase 1 | Complete |\n"
)


def task(test="bash try.sh", done="It works", name="Query", more=""):
    verify = f"<verify><automated>{test}</automated>{more}</verify>"
    return f'<task type="auto">\n<name>{name}</name>\n<action>Do it</action>\n{verify}\n<done>{done}</done>\n</task>\n'


def project(root, truths=(LISTED,), tasks=None, planning=None, source=None, **must_haves):
    keys = f"requirements: [CAT-01]\nmust_haves: {json.dumps({'truths': truths, **must_haves})}\n"
    files = {f"{FOLDER}/01-01-PLAN.md": plan(keys=keys, tasks=tasks or task()), f"{FOLDER}/01-01-SUMMARY.md": summary()}
    return gsd_project(root, files | (planning or {}), SOURCE | (source or {}))


def verify(root, *options):
    code = run(root, "verify-phase", "1", "--yes", *options).code
    return code, frontmatter(Document((root / REPORT).read_text("utf-8"))).data


def answered(root, name, result, more=""):
    text = f"---\nstatus: testing\n---\n\n## Tests\n\n### 1. A test\nexpected: {name}\nresult: {result}\n{more}"
    write_files(root, {f".planning/{FOLDER}/01-UAT.md": text})
