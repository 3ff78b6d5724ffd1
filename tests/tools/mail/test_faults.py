"""Whatever breaks and whenever, one approval delivers at most one mail, and none is lost."""

import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from deskhand_tools.errors import ToolError
from deskhand_tools.network.backend import Radio
from deskhand_tools.outbox import delivery, entries
from tests.support.mail_servers import DROP_AFTER, DROP_BEFORE, PASSWORD

STAGES = (b"ehlo", b"AUTH", b"RCPT", b"DATA", b"Subject:", b"\r\n.\r\n", b"quit", b" APPEND ")


def at(mail, stage, action):
    """Run the action, and drop the line, when Deskhand says this to either server."""

    def cut(data):
        if hit := stage.lower() in (b"\r\n" + data).lower():
            action()
        return hit

    mail.smtp_relay.cut_at = mail.imap_relay.cut_at = cut


def mend(mail):
    mail.smtp_relay.cut_at = mail.imap_relay.cut_at = lambda data: False
    mail.smtp.on_mail = lambda: None
    mail.smtp.faults.clear()
    mail.network.radio = Radio.ON


def approve_and_get_killed(mail, action_id, stage):
    command = [sys.executable, "-m", "deskhand", "approve", str(action_id)]
    started = []
    if stage:
        at(mail, stage, lambda: started[0].kill())
    else:
        mail.smtp.on_mail = lambda: started[0].kill()
    started.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))
    assert started[0].wait() != 0


def test_dropped_connections_and_killed_processes_double_no_mail(desk, mail, call, monkeypatch):
    monkeypatch.setenv("DESKHAND_PASSWORD", PASSWORD)
    monkeypatch.setenv("DESKHAND_NOW", "2026-10-19T09:00+02:00")
    chance = random.Random(7)
    plan = [("cut", stage) for stage in STAGES] + [("offline", None)] * 2
    plan += [("reply", reply) for reply in (DROP_AFTER, DROP_BEFORE, "451 Busy", "554 No")]
    plan += [("kill", stage) for stage in (b"DATA", b"\r\n.\r\n", None, b" APPEND ")]
    chance.shuffle(plan)
    for number, (fault, detail) in enumerate(plan):
        pending = call("send_email", to="noor@example.com", subject=f"Mail {number}", body="Hi")
        if fault == "cut":
            at(mail, detail, lambda: None)
        elif fault == "reply":
            mail.smtp.faults.append(detail)
        elif fault == "offline":
            mail.network.radio = Radio.OFF
        else:
            approve_and_get_killed(mail, pending.id, detail)
        with suppress(ToolError):
            desk.approve(pending)
        if chance.random() < 0.5:
            desk.sync(eager=True)
        mend(mail)
    desk.sync(eager=True)
    desk.sync(eager=True)

    arrived = Counter(sent.message["Subject"] for sent in mail.smtp.received)
    states = {entry.message.subject: entry.state for entry in desk.read(entries.list_all)}
    sent = sorted(subject for subject in states if states[subject] == "sent")
    assert len(states) == len(plan)
    assert set(states.values()) == {"sent", "not sent", "unknown"}
    possible = {"sent": {1}, "not sent": {0}, "unknown": {0, 1}}
    assert all(arrived[subject] in possible[state] for subject, state in states.items())
    assert sorted(mail.imap.subjects("Sent")) == sent
    assert {draft.subject for draft in desk.drafts()} == set(states) - set(sent)


def test_racing_approvals_and_syncs_send_once(desk, mail, call):
    pending = call("send_email", to="noor@example.com", body="Once")

    def race(_):
        with suppress(ToolError):
            desk.approve(pending)
        delivery.deliver_waiting(desk.workspace, 1, eager=True)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(race, range(4)))
    assert (mail.smtp.started, desk.states()) == (1, ["sent"])
