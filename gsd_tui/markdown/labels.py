"""The one rule for a label and its colon, in every emphasis that people give it."""


def label_pattern(name: str, *, closed: bool = False, or_alone: bool = False) -> str:
    """For `Name:`, `**Name:**`, `**Name** (note):` and the like. `name` is a pattern, and the group `mark` is ours.

    Unless it must be `closed`, the emphasis may run on into the value, as in `**Name: value**`.
    With `or_alone`, it needs no colon at the end of its line.
    """
    colon = r"(?: ?[:：]|\s*$)" if or_alone else " ?[:：]"
    emphasised = rf"(?P=mark)(?: ?\([^()]*\))?{colon}|{colon}(?P=mark){'' if closed else '?'}"
    return rf"(?P<mark>\*\*|__|[*_`])?(?:{name})(?(mark)(?:{emphasised})|{colon})"
