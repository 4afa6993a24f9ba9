"""The actions that are about the app itself."""

from functools import partial

from gsd_tui.commands.spec import Call
from gsd_tui.model.project import TOP_LEVEL
from gsd_tui.services.appearance import remember_theme
from gsd_tui.services.dialog import NO, Option, Question
from gsd_tui.ui.controls.handlers import Handler, Handlers
from gsd_tui.ui.themes import DARK, LIGHT


class General(Handlers):
    def by_name(self) -> dict[str, Handler]:
        return {
            "command_bar": self.do_command_bar,
            "workstream": self.do_workstream,
            "theme": self.do_theme,
            "reload": self.do_reload,
            "help": self.do_help,
            "quit": self.do_quit,
        }

    async def do_command_bar(self) -> None:
        from gsd_tui.ui.modals.command_bar import CommandBar

        def run(call: Call | None) -> None:
            if call:
                self.launcher.start(call)

        await self.app.push_screen(CommandBar(self.launcher.history), run)

    async def do_workstream(self) -> None:
        from gsd_tui.ui.menus import numbered

        async def switch(name: str) -> None:
            self.state.switch_workstream(name)

        project = self.now.status.project
        names = project.workstreams
        choices = numbered({"(the top-level roadmap)" if name == TOP_LEVEL else name: name for name in names})
        start = names.index(project.workstream) if project.workstream in names else 0
        await self.pick("Workstream", choices, switch, start=start)

    async def do_theme(self) -> None:
        from gsd_tui.ui.menus import numbered

        app = self.app

        async def use(name: str) -> None:
            app.theme = name
            self.state.write(partial(remember_theme, name))

        names = list(dict.fromkeys([DARK.name, LIGHT.name, *app.usable_themes]))
        await self.pick("Theme", numbered({name: name for name in names}), use, start=names.index(app.theme))

    def do_reload(self) -> None:
        self.state.reload(everything=True)

    async def do_help(self) -> None:
        from gsd_tui.ui.modals.report import HelpPopup
        from gsd_tui.ui.reference import help_blocks

        await self.app.push_screen(HelpPopup(help_blocks(self.selection.situation)))

    async def do_quit(self) -> None:
        app = self.app
        if not self.state.under_way:
            app.exit()
            return
        from gsd_tui.ui.modals.question import QuestionPopup

        name = self.state.under_way[-1].call.command.name
        body = f"{name} is still running. Quitting cancels it, and ends what it started."
        question = Question("Quit", body, (Option("y", "Cancel it and quit"), NO))
        await app.push_screen(QuestionPopup(question), lambda key: app.exit() if key == "y" else None)
