"""What GSD does when the last test passes: a report that waited for a person becomes `passed`."""

from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.names import is_uat
from gsd_tui.layouts.gsd.phase_folder import PhaseFolder
from gsd_tui.layouts.gsd.plan_head import text_fault
from gsd_tui.layouts.gsd.uat import UatFile
from gsd_tui.layouts.gsd.uat_session.saving import save_session
from gsd_tui.layouts.gsd.uat_session.sources import untested_checks
from gsd_tui.layouts.gsd.uat_session.stamps import with_passes_stamped, work_of_undated
from gsd_tui.layouts.gsd.uat_session.totals import with_totals
from gsd_tui.layouts.uat_format import Work, no_session
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import frontmatter, with_key
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.insight import VerifyPhase
from gsd_tui.model.actions.own_agent import AskOwnAgent
from gsd_tui.model.actions.reviews import AcceptPhase, StartUat
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase, Verdict, Verification
from gsd_tui.model.text import counted
from gsd_tui.model.uat import Outcome
from gsd_tui.model.words import NOT_PASSED
from gsd_tui.store.change import Change

# GSD's own gate stays shut on these, whatever the tests say.
_UNFINISHED = ("partial", "diagnosed", "pending", "blocked", "in_progress", "failed")


def check_acceptable(change: Change, root: str, phase: Phase, *, unreviewed: bool = False) -> str | None:
    """Raises SpecGap for the first gate that is closed. Gives the report's path, unless it has passed already."""
    folder = phase.path or ""
    sessions = _passed_sessions(change, phase)
    report = PhaseFolder(change.files, folder, phase.id).with_freshness(change.files)
    path = _waiting_report(phase, report)
    if report.verdict is Verdict.PASSED:
        return None
    if lacking := untested_checks(change, path, sessions.values()):
        message = f"its verification asks for {counted(len(lacking), 'check')} that no test covers: {lacking[0].name}"
        raise SpecGap(message, "", Remedy("add what is missing", StartUat(phase.id, extend=True), "u"))
    if read_config(change.files, root).workflow.security_enforcement:
        _require_no_threats(change, folder, phase, unreviewed)
    return path


def accept(change: Change, root: str, phase: Phase, work: Work, *, unreviewed: bool = False) -> None:
    """Edits nothing if the phase is accepted already."""
    # Rewriting the report makes it newer than every summary, so staleness must be judged before the write.
    report = check_acceptable(change, root, phase, unreviewed=unreviewed)
    for path, file in _passed_sessions(change, phase).items():
        if file.status in _UNFINISHED:
            stamped = with_passes_stamped(file, work_of_undated(change.files, path, work))
            save_session(change, path, with_totals(stamped).document.text)
    if report:
        rewrite(change, report, lambda text: with_key(Document(text), "status", "passed").text, ours=["human needed"])


def _passed_sessions(change: Change, phase: Phase) -> dict[str, UatFile]:
    entries = change.files.entries(phase.path) if phase.path else []
    files = {entry.path: UatFile(change.read(entry.path) or "") for entry in entries if is_uat(entry.name)}
    for path, file in files.items():
        if (fault := text_fault(file.document.text)) and fault.fatal:
            raise SpecGap(f"{path} {fault.message}")
        if file.document.has_unclosed_block:
            raise SpecGap(f"{path} has a code fence or a comment that is never closed", "It may hide a test. Close it.")
    tests = [block.test for file in files.values() for block in file.all_blocks]
    if not tests:
        raise no_session(phase)
    if left := [test.number for test in tests if test.outcome is not Outcome.PASS]:
        message = f"{counted(len(left), 'UAT test')} of phase {phase.id} not passed: {', '.join(left)}"
        raise SpecGap(message, "Every test must pass, a skipped one too.")
    return {path: file for path, file in files.items() if file.blocks}


def _waiting_report(phase: Phase, report: Verification) -> str:
    if report.path and report.verdict in (Verdict.HUMAN_NEEDED, Verdict.PASSED):
        return report.path
    verify = Remedy(f"verify phase {phase.id}", VerifyPhase(phase.id), "v")
    raise SpecGap(f"phase {phase.id} {NOT_PASSED[report.verdict]}", "", verify)


def _require_no_threats(change: Change, folder: str, phase: Phase, unreviewed: bool) -> None:
    paths = [entry.path for entry in change.files.entries(folder) if entry.name.upper().endswith("SECURITY.MD")]
    review = Remedy("review its security in your agent", AskOwnAgent(f"/gsd-secure-phase {phase.id}"), "i")
    if not paths and not unreviewed:
        hint = "GSD asks for one unless workflow.security_enforcement is false in config.json."
        anyway = Remedy("accept it without a security review", AcceptPhase(phase.id, force=True), "a")
        raise SpecGap(f"phase {phase.id} has no security review", hint, anyway, review)
    for path in paths:
        threats = frontmatter(Document(change.read(path) or "")).text("threats_open")
        if threats != "0":
            raise SpecGap(f"{path} has threats_open: {threats or 'missing'}", "It must be 0.", review)
