"""The keys that move in every pane and popup that scrolls, by the names that `Pager.move` takes."""

MOTION_KEYS = {
    "down": ("j", "down"),
    "up": ("k", "up"),
    "page_down": ("pagedown", "ctrl+d"),
    "page_up": ("pageup", "ctrl+u"),
    "top": ("g", "home"),
    "bottom": ("G", "end"),
}
MOTION_BY_KEY = {key: motion for motion, keys in MOTION_KEYS.items() for key in keys}
