"""How one thread steers a dictation that runs on another."""

from dataclasses import dataclass, field
from threading import Event


@dataclass(frozen=True)
class Controls:
    """`finish` keeps the sound and `cancel` drops it. Once `hands_free`, a pause finishes too.

    `left` finishes with no wait for a last syllable, as the window may be about to hide.
    """

    finish: Event = field(default_factory=Event)
    cancel: Event = field(default_factory=Event)
    left: Event = field(default_factory=Event)
    hands_free: Event = field(default_factory=Event)
