"""Screens of mail with attachments, for `screenshots`. A mail account is connected by now."""

from deskhand_tools.mail import messages
from deskhand_tools.mail.mime import parsing
from tests.support.attachments import with_files

FILES = {
    "Floor plan.pdf": bytes(482_000),
    "Quote for the second floor and the roof terrace.xlsx": bytes(31_000),
    "Viewer.exe": bytes(9_000),
}
BODY = "Hello,\n\nHere are the plan and the quote. The terrace is on page two.\n\nInes"


def play(studio):
    content = with_files("Plans for the studio", FILES, body=BODY, Cc="tomas@example.com")
    with studio.shell.services.workspace.writing() as ctx:
        parsed = parsing.parse(content)
        ref = f"m{messages.store(ctx, parsed, content, folder='inbox', size=1, seen=False).id}"
        messages.store(ctx, parsed, content, folder="trash", size=1)
    studio.visit("settings", "mail")
    studio.fill("Signature", "Robin Vale\nHarbour Studio")
    studio.shoot("mail-signature")
    studio.visit("mail", "trash")
    studio.shoot("mail-trash")
    studio.visit("mail", ref)
    studio.shoot("mail-attachments")
    studio.click("Forward")
    studio.fill("To", "yuki@example.com")
    studio.click("Cc, Bcc")
    studio.fill("Cc", "noor@example.com")
    studio.shoot("mail-forward", studio.dialog())
    studio.click("Send")
    studio.wait(studio.approval().approve.isEnabled)
    studio.shoot_dialog("mail-forward-approval")
