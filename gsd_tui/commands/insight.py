"""Commands that check and explain a project."""

from gsd_tui.commands.spec import CONFIRM, JSON, YES, Command, Param, ParamKind

COMMANDS = (
    Command(
        "verify-phase",
        "Verify a phase",
        "Check a phase's must-haves against the code, and write its VERIFICATION",
        "verify.flow:verify_phase",
        (
            Param("phase", "N", "The phase", ParamKind.PHASE, required=True),
            YES,
            CONFIRM,
            Param("attest", "--attest", "Say that you checked by hand what no test shows", in_form=False),
        ),
        layouts=("gsd",),
    ),
    Command(
        "doctor",
        "Doctor",
        "Name each disagreement between the planning files",
        "insight.doctor:doctor",
        (
            Param("fix", "--fix", "Repair those that have one right answer, after showing the diff", ParamKind.FLAG),
            YES,
            JSON,
        ),
    ),
    Command(
        "trace",
        "Trace requirements",
        "Follow each requirement to its plans and evidence, and mark the holes",
        "insight.trace:trace",
        (Param("requirement", "REQ_ID", "One requirement, in detail; by default all"), JSON),
        layouts=("gsd",),
    ),
    Command(
        "search",
        "Search",
        "Find a text in the decisions and in every planning file",
        "insight.search:search",
        (
            Param("text", "TEXT", "What to find, literally and in any letter case", required=True),
            Param("limit", "--limit", "Show at most this many lines", ParamKind.NUMBER, default=200, in_form=False),
            JSON,
        ),
        quotes=True,
    ),
)
