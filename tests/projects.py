"""Small GSD projects for tests."""

from tests.support import write_files


def plan(title="Write the app", *, files=("app.py",), depends_on=(), test="grep -q done app.py", keys="", tasks=None):
    verify = f"<verify><automated>{test}</automated></verify>\n" if test else ""
    tasks = tasks or (
        f'<task type="auto">\n<name>Task 1: {title}</name>\n<action>{title}, with care.</action>\n'
        f"{verify}<done>It works</done>\n</task>\n"
    )
    return (
        f"---\ndepends_on: [{', '.join(depends_on)}]\nfiles_modified: [{', '.join(files)}]\n{keys}---\n\n"
        f"<objective>\n{title}\n</objective>\n\n<tasks>\n{tasks}</tasks>\n"
    )


def summary(status="complete"):
    return f"---\nstatus: {status}\n---\n\n# Summary\n\n**Built**\n"


def verification(status="passed", keys=""):
    return f"---\nstatus: {status}\n{keys}---\n\n# Verification\n"


def uat(*results):
    tests = "".join(f"### {n}. Check {n}\nexpected: It works\nresult: {r}\n\n" for n, r in enumerate(results, 1))
    return f"---\nstatus: testing\n---\n\n## Tests\n\n{tests}"


def roadmap(*titles, ticked=()):
    numbered = list(enumerate(titles, 1))
    ticks = "".join(f"- [{'x' if n in ticked else ' '}] **Phase {n}: {title}** - Do it\n" for n, title in numbered)
    details = "".join(f"### Phase {n}: {title}\n**Goal**: {title} works\n\n" for n, title in numbered)
    return f"# Roadmap: Shed\n\n## Phases\n\n{ticks}\n## Phase Details\n\n{details}"


def state(phase=1, status="Ready to execute", more=""):
    head = "---\ngsd_state_version: 1.0\nmilestone: v1.0\nstatus: executing\n---\n\n# Project State\n\n"
    return f"{head}## Current Position\n\nPhase: {phase}\nPlan: 1 of 1\nStatus: {status}\n{more}"


def gsd_project(root, planning=None, source=None):
    """Phases 1 (Catalog) and 2 (Loans). `planning` adds or replaces files in `.planning/`."""
    core = {"PROJECT.md": "# Shed\n", "ROADMAP.md": roadmap("Catalog", "Loans"), "STATE.md": state()}
    write_files(
        root / ".planning", {name: text for name, text in (core | (planning or {})).items() if text is not None}
    )
    return write_files(root, source or {})
