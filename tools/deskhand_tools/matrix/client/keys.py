"""End-to-end encryption, by matrix-nio's Olm machine and key store.

nio's own client is not used: it keeps rooms only in memory, so each start would fetch every room's
members, and it goes on to send when a room key could not be delivered.
"""

import logging
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import nio
import peewee  # type: ignore[import-untyped]
import vodozemac
from nio.crypto import Olm
from nio.store import SqliteStore

from deskhand_tools.errors import ToolError
from deskhand_tools.matrix.client.cross_signing import Device
from deskhand_tools.matrix.client.homeserver import Homeserver
from deskhand_tools.matrix.client.link import LaterError, RefusedError
from deskhand_tools.matrix.client.session_store import KEY_STORE, Session
from deskhand_tools.matrix.events import ENCRYPTED, MESSAGE, Event, listed, number, part, text

ONE_TIME = "signed_curve25519"
log = logging.getLogger(__name__)
# It warns of everyday things, such as each message from before this device.
logging.getLogger("nio").setLevel(logging.CRITICAL)


class DamagedError(ToolError):
    """The key store cannot be read."""


class _Store(SqliteStore):  # type: ignore[misc]
    """Closes a file that it cannot read, since Windows would not let it be replaced."""

    def __post_init__(self) -> None:
        try:
            super().__post_init__()
        except peewee.DatabaseError:
            self.database.close()
            raise


class Keys:
    def __init__(self, server: Homeserver, user: str, session: Session, folder: Path) -> None:
        self._server, self._user = server, user
        try:
            store = _Store(user, session.device, str(folder), session.passphrase, KEY_STORE)
            with ExitStack() as on_failure:
                on_failure.callback(store.database.close)
                self._olm = Olm(user, session.device, store)
                on_failure.pop_all()
        except (peewee.DatabaseError, ValueError, vodozemac.PickleException):
            raise DamagedError(
                f"The encryption keys of {user} are damaged. Connect the account again."
            ) from None

    @property
    def device(self) -> Device:
        name, keys = self._olm.device_id, self._olm.account.identity_keys
        return Device(self._user, name, {f"{kind}:{name}": key for kind, key in keys.items()})

    def close(self) -> None:
        self._olm.store.database.close()

    def receive(self, answer: Event) -> None:
        """Take the room keys in an answer to /sync, and restock this device's one-time keys."""
        for event in listed(answer, "to_device", "events"):
            if text(event, "type") != ENCRYPTED:
                continue
            try:
                self._olm.decrypt_event(nio.ToDeviceEvent.parse_event(event))
            except peewee.DatabaseError:
                raise ToolError("An encryption key could not be saved. Is the disk full?") from None
            except Exception:  # Anyone can send one, and a bad one must not stop every sync.
                log.exception("A key could not be read")
        self._publish(number(answer, "device_one_time_keys_count", ONE_TIME))
        with suppress(RefusedError):
            self._mend_channels()

    def decrypt(self, room_id: str, event: Event) -> Event | None:
        try:
            sealed = nio.Event.parse_event(dict(event))
            plain: Event = self._olm.decrypt_megolm_event(sealed, room_id).source
        except Exception:  # No key yet, or an event of any shape at all.
            return None
        # A server could otherwise replay a message from another room.
        return plain if plain.get("room_id") == room_id else None

    def reach(self, matrix_id: str) -> None:
        """Open a channel to each current device of theirs and ours. One of theirs must work."""
        users = [matrix_id, self._user]
        asked: dict[str, list[str]] = {user: [] for user in users}
        answer = self._server.call("POST", "keys", "query", body={"device_keys": asked})
        if matrix_id.partition(":")[2] in part(answer, "failures"):
            raise LaterError(f"The server of {matrix_id} does not answer.")
        devices = {user: part(answer, "device_keys", user) for user in users}
        self._take(nio.KeysQueryResponse, {"device_keys": devices, "failures": {}})
        self._claim(self._olm.get_missing_sessions(users))
        theirs = list(self._olm.device_store.active_user_devices(matrix_id))
        if not theirs:
            raise RefusedError(
                f"{matrix_id} does not exist, or has no device that reads encrypted messages."
                " Check the id."
            )
        if not any(self._olm.session_store.get(device.curve25519) for device in theirs):
            raise LaterError(f"No device of {matrix_id} can take a key until it is next online.")

    def encrypt(self, room_id: str, matrix_id: str, content: Event) -> Event:
        """Encrypt a message, after `reach`, under a key that only these two people get."""
        self._olm.create_outbound_group_session(room_id)
        shares = self._olm.share_group_session_parallel(room_id, [matrix_id, self._user], True)
        for _, share in shares:
            self._to_devices(ENCRYPTED, share)
        self._olm.outbound_group_sessions[room_id].shared = True
        sealed: Event = self._olm.group_encrypt(room_id, {"type": MESSAGE, "content": content})
        return sealed

    def _publish(self, in_stock: int) -> None:
        olm = self._olm
        olm.uploaded_key_count = in_stock
        if not olm.account.shared or in_stock < olm.account.max_one_time_keys // 2:
            keys = olm.share_keys()
            olm.save_account()  # If the answer is lost, the server has them all the same.
            self._server.call("POST", "keys", "upload", body=keys)
            olm.handle_response(nio.KeysUploadResponse(0, olm.account.max_one_time_keys))

    def _mend_channels(self) -> None:
        """Offer a new channel to each device whose key could not be read."""
        broken: dict[str, list[str]] = {}
        for device in self._olm.wedged_devices:
            broken.setdefault(device.user_id, []).append(device.id)
        self._claim(broken)
        while self._olm.outgoing_to_device_messages:
            message = self._olm.outgoing_to_device_messages.pop(0)
            self._to_devices(message.type, message.as_dict())

    def _claim(self, devices: dict[str, list[str]]) -> None:
        if devices:
            wanted = {user: dict.fromkeys(ids, ONE_TIME) for user, ids in devices.items()}
            answer = self._server.call("POST", "keys", "claim", body={"one_time_keys": wanted})
            self._take(nio.KeysClaimResponse, {"failures": {}, **part(answer)})

    def _take(self, kind: Any, answer: Event) -> None:
        response = kind.from_dict(answer)
        with suppress(KeyError, TypeError, ValueError, StopIteration):
            if isinstance(response, kind):
                self._olm.handle_response(response)
                return
        raise RefusedError(f"{self._server.host} gave encryption keys that cannot be used.")

    def _to_devices(self, kind: str, messages: Event) -> None:
        self._server.call("PUT", "sendToDevice", kind, uuid.uuid4().hex, body=messages)
