"""The actions that are about the app itself."""

from gsd_tui.commands.spec import Call, Command
from gsd_tui.services.appearance import remember_theme
from gsd_tui.services.dialog import NO, Option, Question
from gsd_tui.ui.actions import Action
from gsd_tui.ui.controls.handlers import Handlers
from gsd_tui.ui.themes import DARK, LIGHT


class General(Handlers):
    async def do_palette(self) -> None:
        from gsd_tui.ui.menus import palette

        async def do(entry: Action | Command) -> None:
            controls = self.bench.controls
            await (controls.perform(entry) if isinstance(entry, Action) else controls.launcher.fill_in(entry, {}))

        await self.pick("Commands", palette(self.bench.view.workspace, self.bench.situation), do, typed=True)

    async def do_command_bar(self) -> None:
        from gsd_tui.ui.modals.command_bar import CommandBar

        def run(call: Call | None) -> None:
            if call:
                self.bench.controls.launcher.start(call)

        await self.bench.app.push_screen(CommandBar(self.bench.controls.launcher.history), run)

    async def do_workstream(self) -> None:
        from gsd_tui.ui.menus import numbered

        async def switch(name: str) -> None:
            self.bench.live.switch(name)
            self.bench.reload()

        project = self.now.status.project
        names = project.workstreams
        choices = numbered({"(the top-level roadmap)" if name == "." else name: name for name in names})
        start = names.index(project.workstream) if project.workstream in names else 0
        await self.pick("Workstream", choices, switch, start=start)

    async def do_theme(self) -> None:
        from gsd_tui.ui.menus import numbered

        app = self.bench.gsd_app

        async def use(name: str) -> None:
            app.theme = name
            remember_theme(name)

        names = list(dict.fromkeys([DARK.name, LIGHT.name, *app.usable_themes]))
        await self.pick("Theme", numbered({name: name for name in names}), use, start=names.index(app.theme))

    def do_reload(self) -> None:
        self.bench.reload(everything=True)

    async def do_help(self) -> None:
        from gsd_tui.ui.modals.report import HelpPopup
        from gsd_tui.ui.reference import help_blocks

        await self.bench.app.push_screen(HelpPopup(help_blocks(self.bench.situation)))

    async def do_quit(self) -> None:
        app = self.bench.app
        if not self.bench.running:
            app.exit()
            return
        from gsd_tui.ui.modals.question import QuestionPopup

        body = f"{self.bench.running} is still running. Quitting cancels it, and ends what it started."
        question = Question("Quit", body, (Option("y", "Cancel it and quit"), NO))
        await app.push_screen(QuestionPopup(question), lambda key: app.exit() if key == "y" else None)
