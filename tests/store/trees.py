"""Comparing whole folders."""


def tree(root):
    """Every file with its bytes and mode, and every folder."""
    return {
        path.relative_to(root).as_posix(): (path.read_bytes(), path.stat().st_mode) if path.is_file() else None
        for path in root.rglob("*")
    }
