"""A user at a terminal, for tests of what a service asks."""

import threading

from gsd_tui.commands.parsing import parse
from gsd_tui.services.dialog import NO, Marker, Option, Question
from gsd_tui.services.workspace import Workspace


class ScriptedDialog:
    """Gives its answers in order: an option's key, a text, None, True to approve, or a function of what was asked."""

    attended = True
    by_key = False

    def __init__(self, *answers):
        self.answers = list(answers)
        self.asked = []
        self.events = []
        self.cancel = threading.Event()

    @property
    def markers(self):
        said = (event.text if isinstance(event, Marker) else getattr(event, "marker", None) for event in self.events)
        return [marker for marker in said if marker]

    def run(self, root, *words, layout=None):
        parse(words).run(Workspace(root, layout), self)
        assert not self.answers, f"never asked for {self.answers}"
        return self

    def emit(self, event):
        self.events.append(event)

    def _answer(self, asked):
        self.asked.append(asked)
        assert self.answers, f"unexpected: {asked}"
        answer = self.answers.pop(0)
        return answer(asked) if callable(answer) else answer

    def approve(self, approval):
        answer = self._answer(approval)
        return [None if offer.optional else offer.command for offer in approval.offers] if answer is True else answer

    def choose(self, question):
        answer = self._answer(question)
        assert answer is None or answer in [option.key for option in question.options], question
        return answer

    def confirm(self, confirmation):
        """Only a user who started the command with a key is asked."""
        diff = confirmation.diff() if self.by_key and confirmation.diff else None
        if not self.by_key or diff == "":
            return True
        options = (Option("y", confirmation.verb), NO)
        return self.choose(Question(confirmation.title, confirmation.body, options, diff or "")) == "y"

    def ask(self, prompt):
        return self._answer(prompt)

    def edit(self, path, line=1):
        self._answer(path)
