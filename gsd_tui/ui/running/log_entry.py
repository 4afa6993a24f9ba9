"""What the log says about one command, built from its events."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gsd_tui.model import run_events as run
from gsd_tui.model.errors import GsdError, Waiting
from gsd_tui.model.text import printable
from gsd_tui.model.work import Step
from gsd_tui.services.dialog import Diff, Event, Hint, Line, Marker, Output, Progress
from gsd_tui.ui.draw.blocks import Block, Place, paragraph, plain_lines
from gsd_tui.ui.draw.lines import Span
from gsd_tui.ui.pages.folds import DONE, FAILED, UNDER_WAY, WAITS, Fold, MarkerLine, error_blocks
from gsd_tui.ui.pages.output import MOST_LINES, Lines, unique

_STEP_INTENTS = {
    Step.NORMALIZER: "Tidy the roadmap",
    Step.RESOLVER: "Find the phase",
    Step.LOADER: "Read the phase",
    Step.SELECTOR: "Choose the task",
    Step.PREPARER: "Gather the task's files",
    Step.IMPLEMENT: "Make the change",
    Step.TEST: "Test the change",
    Step.COMPLETE: "Record the task as done",
    Step.PLANNER: "Plan the phase",
}


@dataclass(eq=False)
class LogEntry(Fold):
    """A step that went well folds itself away. What is said to the user stays outside the steps, and so in sight."""

    _step: Fold | None = None
    # A step that only output opened ends with that output. One that an event began ends with another.
    _is_announced: bool = False
    _doing: str = ""
    _output: Lines = field(default_factory=Lines)

    def record(self, event: Event) -> None:
        match event:
            case run.RunEvent():
                self._record_of_run(event)
            case Progress(label):
                self._doing = label
                self._end_output()
            case Output(text):
                self._add_output(text)
            case Marker(text):
                self._add_marker(text)
            case Hint(text):
                self.say(plain_lines(text))
            case Line(text, path, line, tone):
                self.say([paragraph((text, tone)).at(Place(path, line) if path else None)])
            case Diff(text):
                from gsd_tui.ui.draw.diff import diff_blocks

                written = Fold("The change", [*map(unique, diff_blocks(text))], is_open=False)
                written.end(DONE)
                self.parts.append(written)

    def say(self, blocks: Sequence[Block]) -> None:
        self.parts += map(unique, blocks)

    def conclude(self, error: GsdError | None) -> None:
        glyph = DONE if error is None else WAITS if isinstance(error, Waiting) else FAILED
        if self._step:
            self._end_step(glyph if self._step.glyph is UNDER_WAY else self._step.glyph)
        if glyph is FAILED and (last := next((part for part in self.parts[::-1] if _has_output(part)), None)):
            assert isinstance(last, Fold)
            last.is_open = True
        self.end(glyph)
        if error:
            self.say([*map(MarkerLine, error.markers), *error_blocks(error)])

    def _record_of_run(self, event: run.RunEvent) -> None:
        what = event.what
        if isinstance(what, run.StepStarted):
            self._begin_step(_STEP_INTENTS[what.step], is_announced=True)
        if event.marker:
            self._add_marker(event.marker)
        if self._step and event.marker and not isinstance(what, run.StepStarted | run.StepDone):
            self._step.outcome = event.marker
        if self._step and isinstance(what, run.Tested):
            self._step.glyph = UNDER_WAY if what.passed else FAILED
        elif self._step and isinstance(what, run.StepDone):
            self._end_step(FAILED if self._step.glyph is FAILED else DONE)

    def _add_marker(self, text: str) -> None:
        self._end_output()
        (self._step or self).parts.append(unique(MarkerLine(text)))

    def _add_output(self, text: str) -> None:
        step = self._step or self._begin_step(self._doing or "Output", is_announced=False)
        if self._is_announced and self._doing:
            step.parts.append(unique(paragraph((printable(self._doing), "active"))))
        self._doing = ""
        replaces, blocks = self._output.add(text, step.parts[-1] if step.parts else None)
        step.parts[len(step.parts) - replaces :] = blocks
        if (excess := len(step.parts) - MOST_LINES) > 0:
            # The oldest output goes, and every marker stays.
            step.parts[:excess] = [part for part in step.parts[:excess] if isinstance(part, MarkerLine)]

    def _begin_step(self, title: str, *, is_announced: bool) -> Fold:
        self._end_step(DONE)
        self._step, self._is_announced = Fold(title), is_announced
        self.parts.append(self._step)
        return self._step

    def _end_output(self) -> None:
        """Nothing says how such a step went, so it gets no tick."""
        if not self._is_announced:
            self._end_step(("·", "muted"))

    def _end_step(self, glyph: Span) -> None:
        if self._step:
            self._step.end(glyph)
            self._step.is_open = glyph is FAILED
            self._step = None


def _has_output(part: object) -> bool:
    return isinstance(part, Fold) and not all(isinstance(block, MarkerLine) for block in part.parts)
