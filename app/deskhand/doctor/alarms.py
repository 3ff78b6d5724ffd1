"""Whether alarms ring while Deskhand is closed, and while the computer sleeps."""

from deskhand.desktop.timers import system_timer
from deskhand.desktop.timers.scheduler import SchedulerError, Waking
from deskhand.desktop.timers.state import ONLY_RUNNING, SUMMARIES, load
from deskhand.doctor.finding import Finding, Installation, State

SET_AGAIN = "Run 'deskhand system-timer update', or switch on Start at login in Settings."
REMEDIES = {
    Waking.YES: "",
    Waking.IF_ALLOWED: "In Power Options, under Sleep, set 'Allow wake timers' to Enable.",
    Waking.NO: "Keep the computer from sleeping when an alarm must ring.",
}


def check_alarms(installation: Installation) -> Finding:
    paths = installation.paths
    if not system_timer.is_wanted(paths, installation.settings().ring_when_closed):
        detail = f"The system timer is off. {ONLY_RUNNING}"
        return Finding(State.SKIPPED, detail, "Switch it on with 'deskhand system-timer on'.")
    scheduler, saved = system_timer.system_scheduler(), load(paths.home)
    try:
        possible = scheduler.check()
    except SchedulerError as error:
        remedy = "Switch on Start at login in Settings, and leave Deskhand running."
        return Finding(State.WARNING, f"{ONLY_RUNNING} {error}", remedy)
    if saved.problem:
        return Finding(State.WARNING, saved.summary, SET_AGAIN)
    if saved.ring and not scheduler.file(system_timer.name_of(paths)).exists():
        return Finding(State.WARNING, f"The system timer is gone. {ONLY_RUNNING}", SET_AGAIN)
    waking = saved.waking if saved.ring and saved.waking else possible
    state = State.WARNING if waking is Waking.NO else State.OK
    return Finding(state, SUMMARIES[waking], REMEDIES[waking])
