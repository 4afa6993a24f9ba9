"""STATE's Blockers/Concerns. Most entries there need nobody: they are settled, or are advice to whoever plans next."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gsd_tui.layouts.gsd.history_answers import from_history
from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document, Heading
from gsd_tui.markdown.inline import plain
from gsd_tui.model.ids import PHASE_ID, VERSION, phase_id
from gsd_tui.model.patterns import deferred
from gsd_tui.model.project import Blocker, Project
from gsd_tui.store.files import ProjectFiles

_PHASES_NAMED = deferred(
    rf"\bphase[sn]? ({PHASE_ID})(?: ?(?:[–,/&]|and) ?({PHASE_ID})(?![\w-]))?"
    rf"|(?:^\[|\bsee )({PHASE_ID})-\d",
    re.I,
)
_NOTHING = deferred(
    r"\W*(?:(?:none(?! of)|keine|aucun|nenhum|ningun[oa]|нет|없음|なし|n/a"
    r"|nothing(?= (?:block|yet|open|current|at|so)|\W*$)"
    r"|no (?:\S+ ){0,2}(?:blockers?|concerns?))\b|暂?无(?!法)|$)",
    re.I,
)
_SETTLED = deferred(
    r"^\W{0,2}(?:~~|[✓✔])|✅|[✓✔](?:$| [—–-])"
    r"|\b(?<!(?i:not) )(?<!(?i:yet) )(?<!(?i:ally) )(?:RESOLVED|FIXED|CLOSED|CLEARED|DONE|EXECUTED)\b"
    r"|(?i:^\W*resolved\b|[(\[—–] ?(?:resolved|fixed)\b"
    r"|(?<!be )(?<!not )(?<!yet )\b(?:resolved|fixed) (?:as|by|in|via)\b"
    r"|已(?:解决|修复)|\bno longer (?:block|an issue))"
)
_SETTLED_LEAD = deferred(r"\W*(?:all |previously |recently )?(?:resolved|closed|cleared)\b", re.IGNORECASE)
_HARMLESS = deferred(
    r"non-?blocking|not (?:a )?block|does(?: not|n't) block|known (?:\w+ ){0,3}limitation|mitigated|workaround"
    r"|out of scope|by design|\baccepted\b|\bdeferred to\b|^\W*deferred\b|(?:intentional|deliberate)ly deferred",
    re.IGNORECASE,
)
# Work can go around such a wait for any length of time.
_AWAITS_OTHERS = deferred(
    r"\bawait(?:s|ing)\b|\bwait(?:s|ing) (?:for|on)\b|\bpending\b|^\W*outstanding\b|\bblocked on (?!nobody)"
    r"|\b(?:offen|ausstehend|pendi?ente|en attente)\b|待定|블로커"
    # No agent does these, and no phase has to wait for them.
    r"|\b(?:needs?|requires?) manual\b|\b(?:user|owner|operator|human) (?:must|needs|action|manual)"
    r"|\b(?:run|done|set|created) manually\b"
    r"|\b(?:tested on (?:\w+ )?(?:physical|real|device)|needs (?:\w+ )?device)"
    r"|\bbefore (?:\w+ ){0,2}(?:launch|go-live|going live|submission)\b(?! \w)"
    r"|\b(?:needed|required|must be \w+) for production\b",
    re.IGNORECASE,
)
# Something is held up, or a person has something to decide or to do.
_WAITS = deferred(
    r"\bblock(?:ed|er|ing)\b|\bundecided|\bunresolved|\bstill open|(?:chosen|decided) yet"
    r"|not yet (?:decided|designed|specified|run|tested|verified|configured|provided|executed)"
    r"|needs? (?:a |an |the )?(?:\w+ )?(?:decision|resolution|approval|sign-off|key|account|credentials)|\blive bug"
    r"|\bfails? today|\bis (?:broken|failing|down)"
    r"|\b(?:requires?|needs?) (?:\w+ ){0,3}(?:access|credentials?|api key|manual \w+ against)"
    r"|must be (?:decided|resolved)|^\W*owed\b",
    re.IGNORECASE,
)
# A rule to keep or a risk to mind.
_ADVISES = deferred(
    r"^(?:[^:]{0,40}: )?(?:keep|preserve|do not|don't|never|always|avoid|remember|note|verify|confirm|use|no CI)\b"
    r"|\b(?:must|should|needs?|requires?|may|might|could|risk\w*|constraints?|pinned|lacks?|fragil\w+|complexity|debt)\b",
    re.IGNORECASE,
)
# A remark on the code is a debt: `Cart.total`, `loadCart`, `cart.ts`.
_NAMES_CODE = deferred(r"`|[a-z]{2}[A-Z][a-z]|[a-z]\.[a-z]{2}|\w_\w|\w\(\)")
# What is in the way takes few words to say. Beyond these, an entry that names no wait is an explanation.
_FEW_WORDS, _FEW_WORDS_AMONG_CONCERNS = 14, 11
_OPENING_WORDS = 18


def blockers(document: Document, path: str) -> Iterator[Blocker]:
    covered = 0
    for section in document.sections(r"(?:known |active |open |current )?blockers?"):
        if section.line >= covered:
            covered = section.end
            yield from _blockers_in(document, section, path)


def with_outlived(files: ProjectFiles, project: Project) -> Project:
    """An entry that names no phase is never over, and nobody takes it out.

    If it was there before the last built phase was planned, it has held nothing up.
    """
    unbounded = [one for one in project.blockers if not (one.phases or one.is_note or one.awaits_others)]
    built = [phase for phase in project.current_phases if phase.is_built and phase.tasks]
    if not (unbounded and built):
        return project
    path, plan = unbounded[0].path, built[-1].tasks[0].path
    old = set(from_history(files, "old-blockers", plan, lambda: _entries_when_planned(files, path, plan)) or ())
    lines = {one.line for one in unbounded if one.text in old}
    marked = (one._replace(is_note=True) if one.line in lines else one for one in project.blockers)
    return replace(project, blockers=tuple(marked))


def entries_before(files: ProjectFiles, path: str, commit: str) -> list[str]:
    from gsd_tui.runners.git_log import text_at

    return [blocker.text for blocker in blockers(Document(text_at(files.root, f"{commit}^", path)), path)]


def _entries_when_planned(files: ProjectFiles, path: str, plan: str) -> list[str]:
    from gsd_tui.runners.git_log import log

    planning = log(files.root, "--max-count=1", "--diff-filter=A", "--", plan)
    return entries_before(files, path, planning[0].hash) if planning else []


def _blockers_in(document: Document, section: Heading, path: str) -> Iterator[Blocker]:
    bullets = {item.line: item for item in lists.items(document, section.line, section.end) if item.indent < 2}
    # A line above a list, such as "Carried from v1.0:", speaks for the items that name no phase themselves.
    lead: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    settled = all_clear = is_put_off = False
    # Under "Blockers" alone, its writer has sorted out the concerns already.
    is_mixed = not re.fullmatch(r"\W*(?:\w+ )?blockers?\W*", section.title, re.IGNORECASE)
    for at in range(section.line + 1, section.end):
        line = document.prose[at]
        if at in bullets:
            text = lists.whole_text(document, bullets[at])
            if not (settled or bullets[at].ticked or _NOTHING.match(text) or _SETTLED.search(text)):
                words = plain(text)
                phases, versions = _subjects(words)
                is_advice = all_clear or _reads_as_advice(words, is_mixed)
                is_note = is_put_off or bool(_HARMLESS.search(words)) or (is_advice and not _names_a_wait(words))
                awaits = bool(_AWAITS_OTHERS.search(words))
                found = Blocker(path, at + 1, words, phases or lead[0], versions or lead[1], is_note)
                yield found._replace(is_for_planning=is_advice and not awaits, awaits_others=awaits)
        elif line[:1].strip():
            settled = bool(_SETTLED_LEAD.match(line))
            is_put_off = line.rstrip("*_ ").endswith(":") and bool(_HARMLESS.search(line))
            # What follows "None blocking." is for information.
            all_clear = all_clear or bool(_NOTHING.match(line) and plain(line).strip("-"))
            lead = subjects if any(subjects := _subjects(plain(line))) else lead


def _reads_as_advice(text: str, among_concerns: bool) -> bool:
    is_concern = among_concerns and (_NAMES_CODE.search(text) or _length(text) > _FEW_WORDS_AMONG_CONCERNS)
    return bool(is_concern or _ADVISES.search(text) or _length(text) > _FEW_WORDS)


def _names_a_wait(text: str) -> bool:
    """In its opening words. Further on, the same words are part of a story."""
    opening = " ".join(text.split()[:_OPENING_WORDS])
    return bool(_WAITS.search(opening) or _AWAITS_OTHERS.search(opening))


def _length(text: str) -> int:
    """In words. Chinese and Japanese have no spaces, and about two characters to a word."""
    return len(text.split()) + sum("\u3040" <= character <= "\u9fff" for character in text) // 2


def _subjects(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    phases = [phase_id(spelling) for match in _PHASES_NAMED.findall(text) for spelling in match if spelling]
    # A tag at the start says whose blocker it is; later numbers are part of its story.
    tagged = re.match(r"\W{0,3}phase", text, re.IGNORECASE)
    return tuple(phases[:1] if tagged else phases), tuple(version.lower() for version in VERSION.findall(text[:80]))
