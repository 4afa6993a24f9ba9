"""Where new files go, and what they are called."""

import re
import unicodedata
from itertools import count

from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import padded
from gsd_tui.model.phase import Phase
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles

PROJECT_CODE = re.compile(r"[A-Z][A-Z0-9_]{0,20}")
_MAX_NAME = 60
# Of a file name's 255 bytes, the rest is for its number, its code and its ending.
_MAX_NAME_BYTES = 150
_CYRILLIC = "абвгдеёжзийклмнопрстуфхцчшщъыьэюяєіїґў"
_IN_LATIN = "a,b,v,g,d,e,e,zh,z,i,y,k,l,m,n,o,p,r,s,t,u,f,h,ts,ch,sh,sch,,y,,e,yu,ya,ye,i,yi,g,u"
_TRANSLITERATION = str.maketrans(dict(zip(_CYRILLIC, _IN_LATIN.split(","), strict=True)))


def phase_folder(files: ProjectFiles, root: str, phase: Phase) -> str:
    """Its folder, or the one to create."""
    return phase.path or f"{root}/phases/{_folder_name(phase, read_config(files, root).project_code)}"


def free_path(change: Change, path: str) -> str:
    """The path itself, or else with a number before its `.md`."""
    numbered = (path if number == 1 else f"{path.removesuffix('.md')}-{number}.md" for number in count(1))
    return next(free for free in numbered if change.read_bytes(free) is None)


def name_for(title: str) -> str:
    """The title in a file's name. Cyrillic is spelled as GSD spells it; other scripts keep their letters."""
    spelled = unicodedata.normalize("NFC", title.casefold()).translate(_TRANSLITERATION)
    words = re.sub("-+", "-", "".join(map(_in_a_name, spelled))).strip("-")[:_MAX_NAME]
    return words.encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip("-")


def _in_a_name(character: str) -> str:
    if unicodedata.category(character)[0] not in "LMN":
        return "-"
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", character).lower()) or character


def _folder_name(phase: Phase, project_code: str | None) -> str:
    if project_code and not PROJECT_CODE.fullmatch(project_code):
        hint = "It takes capitals, digits and _, and starts with a capital, as in TS."
        raise SpecGap(f'the project code "{project_code}" cannot be part of a folder name', hint)
    # GSD takes a number after the phase's own as part of its id.
    words = re.sub(r"^(?=\d)", "phase-", name_for(phase.title)) or "phase"
    return f"{project_code + '-' if project_code else ''}{padded(phase.id)}-{words}"
