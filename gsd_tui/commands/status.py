"""Commands about where the project stands, and about our own writes."""

from gsd_tui.commands.spec import JSON, Command, Param, ParamKind

COMMANDS = (
    Command(
        "status",
        "Status",
        "Show the phases, the next step and the inbox",
        "status_report:show_status",
        (JSON, Param("archived", "--all", "Add archived phases and the leftovers of finished work", ParamKind.FLAG)),
        in_palette=False,
    ),
    Command("undo", "Undo", "Take the last write back", "history:undo_last", needs_project=False),
    Command("recover", "Recover", "Settle a write that was interrupted", "history:recover", needs_project=False),
)
