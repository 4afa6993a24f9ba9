"""The panes side by side, or one above the other where the terminal is narrow."""

from collections.abc import Callable
from functools import partial

from textual.containers import Vertical
from textual.widget import Widget

from gsd_tui.services.watching import View
from gsd_tui.ui.pages.folds import Fold
from gsd_tui.ui.pages.inbox import inbox_nodes
from gsd_tui.ui.pages.overview import activity_blocks
from gsd_tui.ui.pages.roadmap import roadmap_nodes, starting_key
from gsd_tui.ui.pages.welcome import welcome_blocks
from gsd_tui.ui.panes.bar import Bar
from gsd_tui.ui.panes.chrome import tab_rows
from gsd_tui.ui.panes.detail import Detail
from gsd_tui.ui.panes.log import Log
from gsd_tui.ui.panes.outline import Outline
from gsd_tui.ui.panes.pager import Pager
from gsd_tui.ui.panes.transcript import Transcript

NARROWEST_FOR_COLUMNS, NARROWEST_FOR_THREE = 90, 150
_LISTS_PERCENT, _LISTS_PERCENT_OF_THREE, _WIDEST_LISTS = 38, 30, 68
_BORDER = 2
_SHORT_LOG = 6


class PaneGrid(Widget):
    """The `active` pane takes the keys. Textual's own focus is left to text fields."""

    def __init__(self, failed: Callable[[BaseException], None]) -> None:
        self.roadmap = Outline(id="roadmap")
        self.detail = Detail(failed)
        self.inbox = Outline(id="inbox", when_empty="Nothing needs you.")
        self.log_pane = Log()
        self.agent = Transcript()
        self.activity = Pager(id="activity")
        self.welcome = Pager(id="welcome")
        self.tabs = Bar(id="tabs")
        self._lists = Vertical(self.roadmap, self.inbox, id="lists")
        self._upper = Widget(self.detail, self.agent, self.activity, id="upper")
        self._pages = Vertical(self.welcome, self._upper, self.log_pane, id="pages")
        super().__init__(self._lists, self._pages)
        self.active: Pager = self.roadmap
        # The list whose row the detail pane shows.
        self.source = self.roadmap
        self.zoomed = False
        # Where there is room for only one of them: whether the log is shown in place of the detail pane.
        self.watching = False
        self._shown_root = ""
        self._lacks_project = False
        self._inbox_was_used = False
        self.activity.name_pane("6 Activity")
        self.activity.placeholder = "Reading what has happened…"

    @property
    def panes(self) -> dict[int, tuple[str, Pager]]:
        """Each with its title, by its digit."""
        always = [("Roadmap", self.roadmap), ("Detail", self.detail), ("Inbox", self.inbox), ("Log", self.log_pane)]
        agent = {5: ("Agent", self.agent)} if self.agent.blocks else {}
        return dict(enumerate(always, 1)) | agent | ({6: ("Activity", self.activity)} if self.is_wide else {})

    @property
    def is_wide(self) -> bool:
        return self.app.size.width >= NARROWEST_FOR_THREE

    @property
    def shows_agent(self) -> bool:
        return bool(self.agent.blocks) and (self.active is self.agent or not self.agent.is_past)

    @property
    def is_narrow(self) -> bool:
        return self.app.size.width < NARROWEST_FOR_COLUMNS

    @property
    def hides_detail(self) -> bool:
        return self.watching and self.is_narrow

    def show(self, view: View) -> bool:
        """Says whether it is another project, or another workstream, than before."""
        status, layout = view.status, view.workspace.layout
        is_new = status is not None and self._shown_root != layout.root
        self._lacks_project = status is None
        if status is None:
            self.welcome.revise(welcome_blocks(view.workspace.root))
        elif is_new:
            self._shown_root = layout.root
            self.roadmap.show_tree(roadmap_nodes(view, status), starting_key(status))
            self.inbox.show_tree(inbox_nodes(status))
            self.detail.forget()
        else:
            self.roadmap.update(roadmap_nodes(view, status))
            # The first reading asks git nothing, and its first item may end far down among the older ones.
            (self.inbox.update if self._inbox_was_used else self.inbox.show_tree)(inbox_nodes(status))
        self.lay_out()
        return is_new

    def show_activity(self, view: View) -> None:
        self.activity.revise(activity_blocks(view))

    def show_news(self, view: View) -> None:
        if view.status:
            self.roadmap.update(roadmap_nodes(view, view.status))

    def begin(self, entry: Fold) -> None:
        """The last command's agent gives its room back."""
        self.log_pane.begin(entry)
        self.agent.is_past = True
        self.activate(self.source if self.active is self.agent else self.active)

    def watch_feeds(self) -> None:
        self.watching, self.zoomed = True, self.zoomed and self.active in (self.log_pane, self.agent)
        self.lay_out()

    def activate(self, pane: Pager) -> None:
        self.active, self.watching = pane, False
        self._inbox_was_used |= pane is self.inbox
        if isinstance(pane, Outline):
            self.source = pane
        self.lay_out()

    def lay_out(self) -> None:
        if all(pane is not self.active for _, pane in self.panes.values()):
            self.active = self.source
        shown = self._shown()
        for pane in (self.roadmap, self.detail, self.inbox, self.log_pane, self.agent, self.activity, self.welcome):
            pane.display = pane in shown
            pane.set_class(pane is self.active, "-active")
        for outline, title in ((self.roadmap, "1 Roadmap"), (self.inbox, "3 Inbox")):
            outline.name_pane(title, outline.sought and f"/{outline.sought}")
            outline.set_roles(has_keys=outline is self.active, is_source=outline is self.source)
        self.log_pane.has_keys = self.active is self.log_pane
        self.log_pane.name_pane("4 Log", self.log_pane.sought and f"/{self.log_pane.sought}")
        self.log_pane.redraw()
        self._lists.display = any(isinstance(pane, Outline) for pane in shown)
        self._pages.display = not all(isinstance(pane, Outline) for pane in shown)
        upper = [pane for pane in (self.detail, self.agent, self.activity) if pane in shown]
        self._upper.display = bool(upper)
        self._upper.styles.height = f"{3 if self.is_wide else 3 * len(upper) or 3}fr"
        self.set_class(self.is_wide, "-wide")
        self.detail.with_activity = not self.is_wide
        is_single_column = self.zoomed or self.is_narrow
        self.set_class(is_single_column, "-single-column")
        self._size_panes(is_single_column)
        self.tabs.display = is_single_column and not self._lacks_project
        tabs = [(str(at), title, pane is self.active) for at, (title, pane) in self.panes.items()]
        self.tabs.show(partial(tab_rows, tabs))

    def _shown(self) -> list[Pager]:
        feeds: list[Pager] = [self.log_pane, *([self.agent] if self.shows_agent else [])]
        if self._lacks_project:
            return [self.welcome, *(feed for feed in feeds if feed.blocks)]
        if self.zoomed:
            return [self.active]
        if self.is_wide and (self.active is self.activity or not self.shows_agent):
            return [self.roadmap, self.inbox, self.detail, self.activity, self.log_pane]
        if not self.is_narrow:
            return [self.roadmap, self.inbox, self.detail, *feeds]
        if self.watching:
            return feeds
        return [self.active, self.detail] if self.active is self.source else [self.active]

    def _size_panes(self, is_single_column: bool) -> None:
        """The inbox and the log take no more room than they have a use for."""
        screen = self.app.size
        if is_single_column:
            self._lists.styles.width = self.inbox.styles.height = "1fr"
        else:
            percent = _LISTS_PERCENT_OF_THREE if self.is_wide else _LISTS_PERCENT
            width = min(screen.width * percent // 100, _WIDEST_LISTS)
            self._lists.styles.width = width
            self.inbox.styles.height = self._inbox_height(width, 2 if self.active is self.inbox else 3)
        self._lists.styles.height = self._inbox_height(screen.width, 3) if self._is_inbox_above_detail else "1fr"
        entries = len(self.log_pane.blocks)
        share = "3fr" if self.active is self.log_pane else "1fr" if self.active is self.detail else "2fr"
        if is_single_column or self.watching or self.active is self.log_pane or entries > _SHORT_LOG:
            self.log_pane.styles.height = (
                ("4fr" if self.log_pane.ends_in_failure else "2fr") if self.watching else share
            )
        else:
            rows = self.log_pane.get_content_height(screen, screen, screen.width - width - _BORDER)
            self.log_pane.styles.height = min(max(rows, 1) + _BORDER, screen.height // 3)

    @property
    def _is_inbox_above_detail(self) -> bool:
        return self.is_narrow and self.inbox.display and self.detail.display

    def _inbox_height(self, width: int, parts_of_screen: int) -> int:
        screen = self.app.size
        rows = self.inbox.get_content_height(screen, screen, width - _BORDER)
        return min(max(rows, 1) + _BORDER, screen.height // parts_of_screen)
