"""A plan's artifacts and key links, out of the many shapes that their authors give them."""

import re
from typing import Any

from gsd_tui.layouts.gsd.plan_files import with_wildcards
from gsd_tui.markdown.frontmatter import Frontmatter, flattened
from gsd_tui.model.must_haves import Artifact, Link, MustHaves, leading_path

_ABOUT_REMOVAL = re.compile(
    r"\W*(?:(?:is|was|must be) (?:deleted|removed|absent)|(?:deleted|removed)(?![ -]\w)|no longer exists"
    r"|(?:does|must) not exist)",
    re.IGNORECASE,
)


def must_haves(head: Frontmatter) -> MustHaves:
    """`head` is the plan's whole frontmatter."""
    written = head.nested("must_haves")
    return MustHaves(
        tuple(_artifact(entry) for entry in written.entries("artifacts") if flattened(entry)),
        tuple(_link(entry) for entry in written.entries("key_links") if flattened(entry)),
    )


def _artifact(entry: Any) -> Artifact:
    keys = Frontmatter(entry if isinstance(entry, dict) else {})
    path = with_wildcards(keys.text("path").strip("`"))
    if not path:
        wording = flattened(entry)
        named = leading_path(wording) or (wording if "/" in wording and " " not in wording else "")
        may_be_gone = bool(_ABOUT_REMOVAL.match(wording.replace(named, "", 1)))
        path = with_wildcards(named)
        return Artifact(path if wording == named else wording, path, may_be_gone=may_be_gone)
    least = re.match(r"\d{1,9}", keys.text("min_lines"))
    return Artifact(
        wording=path,
        path=path,
        min_lines=int(least[0]) if least else 0,
        contains=(*keys.texts("contains"), *keys.texts("pattern")),
        lacks=(*keys.texts("must_not_contain"), *keys.texts("not_contains")),
        exports=tuple(
            name.strip() for text in keys.texts("exports") for name in re.split(r",(?![^()]{0,200}\))", text)
        ),
        may_be_gone=bool(_ABOUT_REMOVAL.match(keys.text("provides"))),
        provides=keys.text("provides"),
    )


def _link(entry: Any) -> Link:
    keys = Frontmatter(entry if isinstance(entry, dict) else {})
    source, target = keys.text("from"), keys.text("to")
    if not source:
        return Link(flattened(entry))
    pattern = keys.text("pattern")
    return Link(f"{source} is linked to {target}" + (f" by `{pattern}`" if pattern else ""), source, target, pattern)
