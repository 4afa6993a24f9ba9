"""Our two themes, and where the style sheets lie."""

from pathlib import Path

from textual.theme import Theme

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds the styles in the package, and a checkout beside it.
STYLES = _PACKAGE / "styles" if (_PACKAGE / "styles").is_dir() else _PACKAGE.parent / "styles"


def _theme(name: str, *, dark: bool, background: str, surface: str, panel: str, foreground: str, **roles: str) -> Theme:
    return Theme(
        name,
        primary=roles["primary"],
        secondary=roles["secondary"],
        accent=roles["accent"],
        success=roles["success"],
        warning=roles["warning"],
        error=roles["error"],
        foreground=foreground,
        background=background,
        surface=surface,
        panel=panel,
        dark=dark,
        # These colours were picked to be read as text, so they need none of Textual's fading.
        variables={f"text-{role}": colour for role, colour in roles.items()},
    )


DARK = _theme(
    "gsd-dark",
    dark=True,
    background="#13151d",
    surface="#1b1e2a",
    panel="#272b3b",
    foreground="#d9deee",
    primary="#74b2ff",
    secondary="#b79cff",
    accent="#f5b56b",
    success="#7ddc9a",
    warning="#ecd06f",
    error="#ff8391",
)
LIGHT = _theme(
    "gsd-light",
    dark=False,
    background="#fbfaf7",
    surface="#f0eee8",
    panel="#e2dfd6",
    foreground="#22252f",
    primary="#1a5cc2",
    secondary="#6d3fc4",
    accent="#a84e05",
    success="#17753c",
    warning="#856200",
    error="#c0263a",
)
