"""A change that was held back keeps no words of a mail that is then erased."""

from deskhand.cli.main import run
from deskhand_tools.storage.database import driver

LETTER = """From: Oona Pike <oona@example.net>
Subject: Quiz night
Date: Sun, 18 Oct 2026 10:00:00 +0000

Bring marzipan wombat biscuits on 27 October at 8pm.
"""


def test_it_lapses_and_leaves_the_conversation(ask, engine, services, conversation, tmp_path):
    (tmp_path / "quiz.eml").write_text(LETTER)
    assert run(["import", str(tmp_path / "quiz.eml")]) == 0
    engine.will_call("read_mail", message="Oona").will_say("")
    ask("read the mail from Oona")
    engine.wanted = ["create_event"]
    engine.will_call("create_event", title="Bring marzipan wombat biscuits", when="27 October 8pm")
    assert ask("add it")["pending"]
    services.conversations.save(conversation)

    with services.workspace.writing() as ctx:
        driver(ctx.db).execute("DELETE FROM messages")
    services.workspace.database.finish_erasures()

    assert services.toolbox.pending() == []
    saved = services.conversations.load(conversation.id).saved
    assert "wombat" not in saved
    assert "Quiz night" not in saved
