"""Where the parts of a roadmap end, for edits that add to them or take them out."""

from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.layouts.gsd.roadmap_scopes import MILESTONES
from gsd_tui.markdown import lists
from gsd_tui.markdown.blocks import own_end, with_block
from gsd_tui.markdown.document import Document, Heading
from gsd_tui.markdown.inline import plain
from gsd_tui.model.ids import VERSION


def section_end(roadmap: Roadmap, heading: Heading) -> int:
    """Of a phase's section: before the next phase, which may be a level below, and before a milestone's fold."""
    document = roadmap.document
    starts = (phase.heading.line for phase in roadmap.phases if phase.heading)
    end = min([heading.end, *(line for line in starts if line > heading.line)])
    depth = 0
    for at in range(heading.line, end):
        line = document.prose[at].lstrip()
        depth += line.count("<details") - line.count("</details") if line.startswith("<") else 0
        if depth < 0 or (line.startswith("<details") and VERSION.search(" ".join(document.prose[at : at + 2]))):
            end = at
            break
    return document.content_end(heading._replace(end=end))


def item_end(document: Document, item: lists.Item) -> int:
    """Of an item with all that is indented below it."""
    end = item.line + 1
    while (
        end < len(document.prose) and document.prose[end].strip() and document.prose[end][: item.indent + 1].isspace()
    ):
        end += 1
    return end


def wrapped_end(document: Document, item: lists.Item) -> int:
    """Of an item's own text."""
    end = item_end(document, item)
    return next((inner.line for inner in lists.items(document, item.line + 1, end)), end)


def milestone_headings(roadmap: Roadmap, version: str) -> list[Heading]:
    """Those that open a part of the milestone."""
    phases = {mention.line for phase in roadmap.phases for mention in phase.mentions}
    return [
        heading
        for heading in roadmap.document.headings
        if 1 < heading.level < 4
        and heading.line not in phases
        and roadmap.scopes.at(heading.line).version == version
        and _names(heading.title, version)
    ]


def milestone_bullet(document: Document, version: str) -> lists.Item | None:
    section = document.section(MILESTONES)
    listed = lists.items(document, section.line, _list_end(document, section)) if section else []
    return next((item for item in listed if _names(item.text, version)), None)


def with_milestone_bullet(document: Document, version: str, text: str) -> Document:
    """Sets the milestone's entry in the list of milestones, which is started if there is none."""
    if bullet := milestone_bullet(document, version):
        return document.replaced(bullet.line, wrapped_end(document, bullet), [f"{' ' * bullet.indent}- {text}"])
    section = document.section(MILESTONES)
    if section is None:
        first = document.first_section_line
        fold = next((at for at in range(first) if document.prose[at].startswith("<details")), first)
        return with_block(document, fold, ["## Milestones", "", f"- {text}"])
    end = _list_end(document, section)
    if listed := [item for item in lists.items(document, section.line, end) if item.indent == 0]:
        return document.inserted(item_end(document, listed[-1]), [f"- {text}"])
    return with_block(document, end, [f"- {text}"])


def _list_end(document: Document, section: Heading) -> int:
    end = own_end(document, section)
    return next((at for at in range(section.line, end) if document.prose[at].startswith("<details")), end)


def _names(text: str, version: str) -> bool:
    first = VERSION.search(plain(text))
    return first is not None and first[0].lower() == version
