"""Commands that check and explain a project."""

from gsd_tui.commands.spec import CONFIRM, YES, Command, Kind, Param

COMMANDS = (
    Command(
        "verify-phase",
        "Verify a phase",
        "Check a phase's must-haves against the code, and write its VERIFICATION",
        "insight.verify.flow:verify_phase",
        (
            Param("phase", "N", "The phase", Kind.PHASE, required=True),
            YES,
            CONFIRM,
            Param("attest", "--attest", "Say that you checked by hand what no test shows", in_form=False),
        ),
        layouts=("gsd",),
    ),
)
