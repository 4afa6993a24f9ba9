"""Each real SUMMARY is handed in as its implementer's report. GSD must then learn from ours what it did from theirs."""

from datetime import UTC, datetime

import pytest

from gsd_tui.layouts.gsd.edits.summary import completed_summary
from gsd_tui.layouts.gsd.plan import Plan
from gsd_tui.layouts.report_text import parsed_report
from gsd_tui.markdown.blocks import file_text
from gsd_tui.model.work import Evidence
from gsd_tui.services.workspace import Workspace
from tests.support import CORPUS, copy_corpus, gsd

pytestmark = pytest.mark.external


def learned(root):
    digest = gsd(root, "history-digest")
    facts = [("decision", entry["decision"]) for entry in digest["decisions"]]
    facts += [("technology", name) for name in digest["tech_stack"]]
    facts += [
        (key, text) for phase in digest["phases"].values() for key in ("provides", "patterns") for text in phase[key]
    ]
    return {(kind, " ".join(text.split())) for kind, text in facts if text and isinstance(text, str)}


@pytest.mark.parametrize("name", CORPUS)
def test_history_digest_loses_nothing(tmp_path, name):
    root = copy_corpus(name, tmp_path)
    theirs = learned(root)
    for phase in Workspace(root).project(archived=True).phases:
        for task in (task for task in phase.tasks if task.summary_path and task.summary_path != task.path):
            evidence = Evidence("an agent", report=parsed_report((root / task.summary_path).read_text()))
            spec = Plan((root / task.path).read_text()).spec
            lines = completed_summary(phase, task, spec, evidence, datetime.now(UTC))
            (root / task.summary_path).write_text(file_text(lines))
    assert sorted(theirs - learned(root)) == []
