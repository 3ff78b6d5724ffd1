"""The bytes of a message's attachments."""

import binascii
import re
from base64 import b64decode
from email.errors import InvalidBase64LengthDefect, MessageError
from email.message import Message
from email.policy import compat32

from deskhand_tools.errors import ToolError
from deskhand_tools.mail.attachments.file import OCTETS, File, safe_name
from deskhand_tools.mail.mime import body, structure

TOKEN = r"[a-z0-9][a-z0-9.+_-]{0,100}"
AS_IT_CAME = compat32.clone(max_line_length=0, linesep="\r\n", mangle_from_=False)
DAMAGED = "That attachment is damaged, and cannot be read. Ask its sender for it again."
LEFT_OUT = "Apple Mail kept that attachment outside the message, so only its name is here."


def attached(content: bytes) -> tuple[body.Attached, ...]:
    """The attachments, in the order of the names that `parsing.parse` gives."""
    return body.contents(structure.read(content)).attachments


def file(attachment: body.Attached) -> File:
    part = attachment.part
    content = _enclosed(part) if structure.children(part) else structure.payload(part)
    if any(isinstance(defect, InvalidBase64LengthDefect) for defect in part.defects):
        raise ToolError(DAMAGED)
    if "x-apple-content-length" in part and not content.strip():
        raise ToolError(LEFT_OUT)
    return File(safe_name(attachment.name), _type(part), content)


def _type(part: Message) -> str:
    kind, charset = part.get_content_type(), structure.parameter(part, "charset").lower()
    if not re.fullmatch(f"{TOKEN}/{TOKEN}", kind):
        return OCTETS
    return f"{kind}; charset={charset}" if re.fullmatch(TOKEN, charset) else kind


def _enclosed(part: Message) -> bytes:
    """An attached mail, which the parser has taken apart. Some programs wrap it in base64."""
    try:
        content = structure.children(part)[0].as_bytes(policy=AS_IT_CAME)
        is_wrapped = part.get("content-transfer-encoding", "").lower() == "base64"
        return b64decode(content) if is_wrapped else content
    except (binascii.Error, MessageError, UnicodeError):
        raise ToolError(DAMAGED) from None
