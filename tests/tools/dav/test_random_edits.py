"""Both sides edit at random, while connections drop and processes are killed.

Each edit adds a word of its own to a title. In the end every word must be there, unless someone
who had it before their eyes deleted the item or chose the other version.
"""

import random
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from itertools import count

import pytest

from deskhand_tools.connections import UnreachableError
from deskhand_tools.dav import conflicts, uploads
from tests.support.dav_server import DROP, READS, title_of, uid_of

STEPS = 60
KILLS = 3


class Story:
    def __init__(self, seed, dav, desk):
        self.dice, self.network = random.Random(seed), random.Random(seed)
        self.dav, self.desk, self.numbers = dav, desk, count()
        self.written, self.given_up, self.deleted_there = set(), set(), set()
        self.happened = Counter()

    def word(self):
        self.written.add(word := f"w{next(self.numbers)}")
        return word

    def pick(self, events):
        """Any but "b", which stays so that the collection is never suddenly empty."""
        choices = sorted((title_of(text), uid) for uid, text in events.items() if uid != "b")
        return self.dice.choice(choices[:4]) if choices else ("", None)

    def propose(self):
        old, uid = self.pick(self.desk.items())
        action = self.dice.choice(("add", "change", "change", "change", "delete"))
        if action == "add" or uid is None or old in [c.mine.title for c in self.desk.conflicts()]:
            return self.desk.add(self.word())
        if action == "change":
            return self.desk.change(uid, title=f"{old} {self.word()}")
        self.given_up.update(old.split())
        return self.desk.delete(uid)

    def edit_here(self):
        self.desk.approve(self.propose())

    def edit_there(self):
        old, uid = self.pick(self.dav.events())
        action = self.dice.choice(("add", "change", "change", "change", "delete"))
        if action == "add" or uid is None:
            self.dav.put(self.desk.text(word := self.word(), word))
        elif action == "change":
            self.dav.put(self.desk.text(uid, f"{old} {self.word()}"))
        else:
            self.given_up.update(old.split())
            self.deleted_there.add(uid)
            self.dav.delete(uid)

    def sync(self):
        with suppress(UnreachableError):
            self.desk.sync()

    def settle(self):
        for conflict in self.desk.conflicts():
            self.happened["conflict"] += 1
            mine, theirs = (
                set(title_of(t).split()) for t in (conflict.mine_text, conflict.theirs_text)
            )
            keep = self.dice.choice(("mine", "theirs"))
            self.given_up |= theirs - mine if keep == "mine" else mine - theirs
            outcome = self.desk.do(conflicts.resolve_conflict, conflict.id, keep)
            if keep == "mine":
                self.desk.approve(outcome)

    def drop_at_times(self, request, answer=None):
        if self.network.random() < (0.07 if request.method in READS else 0.25):
            self.happened["lost answer" if answer else "lost request"] += 1
            return DROP
        return None

    def be_killed(self, moment):
        """A real process approves an edit, and dies before its write, after it, or one step on."""
        self.desk.approve(self.propose())  # So that it may find others waiting.
        self.calm()
        command = [sys.executable, "-m", "deskhand", "approve", str(self.desk.add(self.word()).id)]
        earlier = len(self.dav.writes)

        def kill(request, answer=None):
            if len(self.dav.writes) > earlier and (moment < 2 or request.method in READS):
                process.kill()
                process.wait()
                return DROP
            return None

        setattr(self.dav, "after" if moment else "before", kill)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            self.happened["kill"] += process.wait() != 0 and len(self.dav.writes) > earlier

    def calm(self):
        self.dav.before, self.dav.after = lambda request: None, lambda request, answer: None


@pytest.mark.parametrize(("kind", "seed"), [("event", 1), ("task", 2), ("contact", 3)])
def test_both_sides_end_equal_and_no_edit_is_lost(dav, desk, scripted, seed):
    story = Story(seed, dav, desk)
    moves = [story.edit_here] * 4 + [story.edit_there] * 4 + [story.sync, story.settle]
    for step in range(STEPS):
        dav.before = dav.after = story.drop_at_times
        turn, rest = divmod(step, STEPS // KILLS)
        story.be_killed(turn) if rest == 10 else story.dice.choice(moves)()
    story.calm()
    for _ in range(2):
        desk.sync()
        story.settle()

    assert (desk.read(uploads.unsent, 1), desk.sync().headline) == (0, "Synced, no changes")
    sides = desk.items(), dav.events()
    here, there = ({uid: title_of(text) for uid, text in side.items()} for side in sides)
    assert here == there
    words = Counter(" ".join(there.values()).split())
    assert story.written - story.given_up <= set(words)
    assert max(words.values()) == 1
    landed = [w.body.decode() for w in dav.writes if w.body and 0 < w.status < 300]
    sent = [title_of(one) for one in landed if uid_of(one) not in story.deleted_there]
    assert len(sent) == len(set(sent))
    assert all({"if-match", "if-none-match"} & write.headers.keys() for write in dav.writes)
    assert story.happened["kill"] == KILLS
    assert min(story.happened[what] for what in ("conflict", "lost answer", "lost request")) > 0
