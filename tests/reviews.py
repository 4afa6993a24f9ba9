"""UAT sessions and job manifests for tests."""

import json

from tests.projects import gsd_project, plan, summary, verification

FOLDER = ".planning/phases/01-catalog"
UAT = f"{FOLDER}/01-UAT.md"
MANIFEST = ".planning/async-jobs/17.json"
NO_SECURITY = '{"workflow": {"security_enforcement": false}}'
HARD_NOTE = (
    'It said "no" \\ twice: C:\\new\nresult: pass\n### 9. Not a test\n---\n## Gaps\n- test: 2\n'
    "```\n<!-- [testing complete]\n\n\tü 雪 \u2028result: pass\r\n "
)


def session(*results, status="testing", gaps="[none yet]"):
    tests = "".join(f"### {n}. Check {n}\nexpected: Thing {n} works\nresult: {r}\n\n" for n, r in enumerate(results, 1))
    return (
        f"---\nstatus: {status}\nphase: 01-catalog\nupdated: 2026-03-03T10:00:00Z\n---\n\n"
        f"## Current Test\n\n[awaiting human testing]\n\n## Tests\n\n{tests}"
        f"## Summary\n\ntotal: 0\npassed: 0\nissues: 0\npending: 0\nskipped: 0\n\n## Gaps\n\n{gaps}\n"
    )


def pending(count):
    return session(*["[pending]"] * count)


def uat_project(root, text, more=None):
    """Phase 1 is built, and its verification waits for a person. `more` adds or replaces files in `.planning/`."""
    files = {
        "config.json": NO_SECURITY,
        "phases/01-catalog/01-01-PLAN.md": plan(),
        "phases/01-catalog/01-01-SUMMARY.md": summary(),
        "phases/01-catalog/01-VERIFICATION.md": verification("human_needed"),
        "phases/01-catalog/01-UAT.md": text,
    }
    return gsd_project(root, files | (more or {}))


def manifest(**fields):
    return json.dumps(
        {
            "version": "1.0",
            "job_id": "17",
            "backend": "slurm",
            "plan_id": "01-01",
            "phase": "1",
            "status": "completed-unverified",
            "submit_command": "touch submitted",
            "submitted_at": "2026-03-02T09:00:00Z",
            "expected_artifacts": ["out/model.bin"],
            "verification_command": "touch verified && test -s out/model.bin",
            "resume_command": "/gsd:execute-phase 1",
            "terminal_details": None,
        }
        | fields
    )


def job_project(root, more=None, **fields):
    """A job holds plan 01-01, on which 01-02 depends."""
    files = {
        "phases/01-catalog/01-01-PLAN.md": plan("Train the model"),
        "phases/01-catalog/01-02-PLAN.md": plan("Use the model", depends_on=["01-01"]),
        "async-jobs/17.json": manifest(**fields),
    }
    return gsd_project(root, files | (more or {}), {"out/model.bin": "weights"})
