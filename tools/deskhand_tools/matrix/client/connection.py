"""What a signed-in device does on its homeserver: fetch, join, and send to a direct room."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from deskhand_tools.accounts import store
from deskhand_tools.connections import UnreachableError
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.matrix import apply_sync, events, rooms
from deskhand_tools.matrix.apply_sync import ENCRYPTION, MEMBER, REDACTION, SETTINGS
from deskhand_tools.matrix.client import cross_signing
from deskhand_tools.matrix.client.homeserver import Homeserver
from deskhand_tools.matrix.client.keys import Keys
from deskhand_tools.matrix.client.link import Commit, RefusedError
from deskhand_tools.matrix.events import Event, listed, part, text
from deskhand_tools.matrix.rooms import Room
from deskhand_tools.matrix.route import Route
from deskhand_tools.outbox.channel import Entry

PER_ROOM = 50
PER_PAGE = 100
MAX_PAGES = 10
MAX_ROUNDS = 20
MEGOLM = {"algorithm": "m.megolm.v1.aes-sha2"}
STATE = [MEMBER, ENCRYPTION, *SETTINGS]
NOTHING = {"not_types": ["*"]}
FILTER = {
    "presence": NOTHING,
    "account_data": {"types": ["m.direct"]},
    "room": {
        "ephemeral": NOTHING,
        "account_data": NOTHING,
        "state": {"types": STATE, "lazy_load_members": True, "include_redundant_members": True},
        "timeline": {"types": [*STATE, *events.MESSAGES, REDACTION], "limit": PER_ROOM},
    },
}
GAP_FILTER = {"types": [*events.MESSAGES, REDACTION]}
ROOM_CHANGED = "The room that it was tried in is no longer a private chat of you two."


@dataclass(frozen=True)
class MatrixConnection:
    workspace: Workspace
    account: store.Account
    server: Homeserver
    keys: Keys
    device: str

    def fetch(self) -> int:
        """Update the copy, without marking anything read or showing the account as online."""
        new = 0
        for _ in range(MAX_ROUNDS):
            with self.workspace.reading() as ctx:
                since = store.get(ctx, self.account.id).config.get("since")
            answer = self._changes(since)
            if since:
                self._fill_gaps(answer, since)
            self.keys.receive(answer)
            with self.workspace.writing() as ctx:
                new += apply_sync.store(ctx, self.account, answer, self.keys.decrypt)
                store.configure(ctx, self.account.id, since=text(answer, "next_batch"))
            # Keys come in batches, and a server may answer a first sync from its cache.
            if since and not listed(answer, "to_device", "events"):
                break
        with self.workspace.writing() as ctx:
            apply_sync.unseal(ctx, self.account, self.keys.decrypt)
        self._note_if_verified()
        return new

    def join(self, room_id: str) -> None:
        with self.workspace.reading() as ctx:
            partner = rooms.get(ctx, self.account.id, room_id).direct_with
        self.server.call("POST", "rooms", room_id, "join", body={})
        if partner:
            self._mark_direct(room_id, partner)

    def send(self, entry: Entry, commit: Commit) -> None:
        to = entry.message.to[0].address
        room = self._room_for(entry, to)
        # With no mentions named, "@room" in the text alerts nobody.
        content: Event = {"msgtype": "m.text", "body": entry.message.body, "m.mentions": {}}
        if room.encrypted:
            self.keys.reach(to)
            content = self.keys.encrypt(room.room_id, to, content)
        commit(room.room_id)
        kind = events.ENCRYPTED if room.encrypted else events.MESSAGE
        path = ("rooms", room.room_id, "send", kind, entry.message_id)
        self._required(self.server.call("PUT", *path, body=content), "event_id")

    def _note_if_verified(self) -> None:
        """Ask each time, since a new device or a reset identity ends it."""
        with suppress(RefusedError, UnreachableError):
            verified = cross_signing.is_signed(self.server, self.keys.device)
            with self.workspace.writing() as ctx:
                store.configure(ctx, self.account.id, verified=verified)

    def _changes(self, since: str | None) -> Event:
        query = {"timeout": "0", "set_presence": "offline", "filter": json.dumps(FILTER)}
        try:
            answer = self.server.call(
                "GET", "sync", query=query | ({"since": since} if since else {})
            )
        except RefusedError as error:
            if since and error.code in ("M_UNKNOWN", "M_INVALID_PARAM"):
                return self._changes(None)  # The server no longer knows that place in its history.
            raise
        self._required(answer, "next_batch")
        return part(answer)

    def _fill_gaps(self, answer: Event, since: str) -> None:
        """Add to the answer the messages and deletions that a busy room's timeline left out."""
        for room_id, news in part(answer, "rooms", "join").items():
            timeline = part(news, "timeline")
            if timeline.get("limited") and (start := text(timeline, "prev_batch")):
                missed = list(self._earlier(room_id, start, since))
                news["timeline"]["events"] = [*reversed(missed), *listed(timeline, "events")]

    def _earlier(self, room_id: str, start: str, since: str) -> Iterator[Event]:
        """The room's events from `start` back to `since`, the newest first."""
        query = {"dir": "b", "to": since, "limit": str(PER_PAGE), "filter": json.dumps(GAP_FILTER)}
        with suppress(RefusedError):  # Its history may be closed to the user.
            for _ in range(MAX_PAGES):
                page = self.server.call(
                    "GET", "rooms", room_id, "messages", query=query | {"from": start}
                )
                yield from listed(page, "chunk")
                if not (start := text(page, "end")):
                    return

    def _room_for(self, entry: Entry, to: str) -> Room:
        route = Route.of(entry)
        with self.workspace.reading() as ctx:
            pinned = [rooms.get(ctx, self.account.id, route.room)] if route.room else []
            known = pinned or rooms.direct(ctx, to, self.account.id)
        for room in known:
            if room.inviter and room.room_id != route.accepts:
                continue
            found = self._if_direct(room, to)
            if found and (found.encrypted or not route.encrypted):
                return found
        if pinned:
            raise ToolError(ROOM_CHANGED)
        self.keys.reach(to)  # Or a mistyped id would leave an empty room behind.
        if made := self._if_direct(self._create(to), to):
            return made
        raise RefusedError(f"{self.server.host} did not make a private chat with {to}.")

    def _if_direct(self, room: Room, to: str) -> Room | None:
        """The room as the server has it now, if the two are in it and nobody else can read it."""
        try:
            if room.inviter:
                self.join(room.room_id)
            state = self.server.call("GET", "rooms", room.room_id, "state")
        except RefusedError as error:
            if error.code in ("M_FORBIDDEN", "M_NOT_FOUND"):
                return None
            raise
        found = replace(room, inviter="", joined=2, invited=0, heroes=[to], direct_with=to)
        apply_sync.take_state(found, state)
        members = {
            text(event, "state_key"): text(event, "content", "membership")
            for event in state
            if text(event, "type") == MEMBER
        }
        present = {who for who, membership in members.items() if membership in ("join", "invite")}
        return found if present == {self.account.user, to} and found.partner == to else None

    def _create(self, to: str) -> Room:
        request = {
            "preset": "trusted_private_chat",
            "is_direct": True,
            "invite": [to],
            "initial_state": [{"type": ENCRYPTION, "state_key": "", "content": MEGOLM}],
        }
        room_id = self._required(self.server.call("POST", "createRoom", body=request), "room_id")
        self._mark_direct(room_id, to)
        return Room(self.account.id, room_id, encrypted=True)

    def _mark_direct(self, room_id: str, partner: str) -> None:
        """Mark the room as direct, so that the user's other apps list it under People."""
        path = ("user", self.account.user, "account_data", "m.direct")
        with suppress(RefusedError):
            chats = part(self.server.account_data(self.account.user, "m.direct"))
            if room_id not in (own := listed(chats, partner)):
                self.server.call("PUT", *path, body=chats | {partner: [*own, room_id]})

    def _required(self, answer: object, key: str) -> str:
        if not (value := text(answer, key)):
            raise UnreachableError(f"{self.server.host} did not answer as a Matrix server does.")
        return value
