"""Asking whether a project's commands may run."""

from collections.abc import Iterator, Sequence

from gsd_tui.model.command import ProjectCommand
from gsd_tui.services.consent import ALSO_ON_OLD_CODE
from gsd_tui.services.dialog import Approval, Prompt
from gsd_tui.ui.draw.blocks import Block, gap, paragraph, plain_lines
from gsd_tui.ui.modals.popup import Guarded, whole_title
from gsd_tui.ui.modals.reading import READ_ON, Reading
from gsd_tui.ui.pages.commands import command_blocks
from gsd_tui.ui.panes.bar import Chip, key_chip


class ApprovalPopup(Guarded[Sequence[ProjectCommand | None]]):
    """Only `y` approves, and only once every row has been on screen."""

    def __init__(self, approval: Approval) -> None:
        self._reading, warning = Reading(self.show_keys), approval.warning
        super().__init__(approval.title, self._reading, classes=f"-wide {'-bad' if warning else '-warn'}")
        self._warning = plain_lines(warning, "bold bad", [("⚠ ", "bad")])
        self._title = whole_title(approval.title)
        self._offers = list(approval.offers)
        self._editable = approval.editable
        self._picked = [not offer.optional for offer in self._offers]
        self._current = next((at for at, offer in enumerate(self._offers) if offer.optional), 0)
        self._texts = [list(command_blocks(offer)) for offer in self._offers]
        self._reading.show(self._blocks())
        self._reading.require([*self._warning, *(block for blocks in self._texts for block in blocks)])

    def keys(self) -> Iterator[Chip]:
        count = sum(self._picked)
        label = {0: "run none", 1: "run it"}.get(count, f"run all {count}" if all(self._picked) else f"run {count}")
        yield key_chip("y", label, enabled=self.is_armed) if self._reading.is_read else READ_ON
        yield key_chip("escape", "no", enabled=self.is_armed)
        if self._offers[self._current].optional:
            yield key_chip("p", "leave out" if self._picked[self._current] else "pick", enabled=self.is_armed)
        if (on_old_code := self._offers[self._current].command.on_old_code) is not None:
            yield key_chip("o", "not on the old code" if on_old_code else "on the old code too", enabled=self.is_armed)
        if self._editable:
            yield key_chip("e", "edit", enabled=self.is_armed)
        if len(self._offers) > 1:
            yield key_chip("tab", "next command", enabled=self.is_armed)

    async def take(self, key: str) -> bool:
        if key == "y" and self._reading.is_read:
            pairs = zip(self._offers, self._picked, strict=True)
            self.dismiss([offer.command if picked else None for offer, picked in pairs])
        elif self.declines(key):
            self.dismiss(None)
        elif key == "space":
            self._reading.read_on()
        elif key == "e" and self._editable:
            await self._edit()
        elif key in ("tab", "shift+tab"):
            self._point_at((self._current + (1 if key == "tab" else -1)) % len(self._offers))
        elif key == "o":
            self._switch_old_code()
        elif key == "p":
            self._point_at(self._current, toggle=True)
        elif key.isdecimal() and 0 < int(key) <= len(self._offers):
            self._point_at(int(key) - 1, toggle=True)
        else:
            return False
        return True

    def _point_at(self, number: int, *, toggle: bool = False) -> None:
        self._current = number
        if toggle and self._offers[number].optional:
            self._picked[number] = not self._picked[number]
        blocks = self._blocks()
        self._reading.revise(blocks)
        heading = blocks.index(self._texts[number][0]) - 1
        if (heading, 0) not in self._reading.visible_rows():
            self._reading.show(blocks, heading)
        self.show_keys()

    def _switch_old_code(self) -> None:
        offer = self._offers[self._current]
        self._offers[self._current] = offer._replace(command=offer.command.with_old_code_switched())
        self._point_at(self._current)

    async def _edit(self) -> None:
        from gsd_tui.ui.modals.prompt import PromptPopup

        offer = self._offers[self._current]

        def edited(text: str | None) -> None:
            if (changed := offer.edited(text or "")) != offer:
                self._offers[self._current] = changed
                self._texts[self._current] = list(command_blocks(changed))
                self._picked[self._current] = True
                self._point_at(self._current)
                self._reading.require(self._texts[self._current])
                self._reading.refresh()
                self.show_keys()

        prompt = PromptPopup(Prompt("Edit the command", multiline=True, text=offer.command.text), asked_for=True)
        await self.app.push_screen(prompt, edited)

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = []
        for at, offer in enumerate(self._offers):
            is_current = at == self._current and len(self._offers) > 1
            number = f"{'▶' if is_current else ' '} {at + 1}. " if len(self._offers) > 1 else ""
            pick = ("  ✓ picked", "good") if self._picked[at] else ("  ○ not run unless picked", "muted")
            title = [(number, "key"), (offer.command.purpose.capitalize(), "bold"), *([pick] if offer.optional else [])]
            title += [("  – not on the old code", "warn")] if offer.command.on_old_code is False else []
            blocks += [gap(), paragraph(*title), *self._texts[at]]
        if any(offer.command.on_old_code for offer in self._offers):
            blocks += [gap(), paragraph((ALSO_ON_OLD_CODE, "muted"))]
        return [self._title, *self._warning, *(blocks if self._warning else blocks[1:])]
