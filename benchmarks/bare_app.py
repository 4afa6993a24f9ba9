"""What the app is measured against: Textual with one line of text or, given `tree`, with one tree."""

import sys

from textual.app import App
from textual.widgets import Static


class Bare(App):
    def compose(self):
        if sys.argv[1:] != ["tree"]:
            yield Static("Roadmap")
            return
        from textual.widgets import Tree

        tree = Tree("Roadmap")
        for number in range(400):
            tree.root.add_leaf(f"Phase {number}")
        tree.root.expand()
        yield tree


Bare().run()
