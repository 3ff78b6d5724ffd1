"""What is worth putting in the same pass as a reply's latest token."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from deskhand_models.dialects.base import Dialect
from deskhand_models.local.context import MOST_OUTPUTS
from deskhand_models.local.drafting import Drafter, Drafters
from deskhand_models.local.prompt_lookup import continuation
from deskhand_models.local.weights import Weights
from deskhand_models.messages import Request

# One more token costs a quarter of a pass. After a wrong one, a model that cannot be rewound also
# reads the right ones again.
_LEAST_CHANCE, _LEAST_CHANCE_UNLESS_REWOUND = 0.3, 0.4


@dataclass
class Guesser:
    """Guesses for one reply: a call's values from the request, and prose from a drafter."""

    request: Request
    dialect: Dialect
    weights: Weights
    drafters: Drafters
    rewinds: bool

    def __call__(self, written: Sequence[int], answer: str) -> Sequence[int]:
        if self.dialect.call_start not in answer:
            chance = _LEAST_CHANCE if self.rewinds else _LEAST_CHANCE_UNLESS_REWOUND
            return self._drafter.draft(written, MOST_OUTPUTS - 1, chance)
        if not (opened := self.dialect.open_value(answer)):
            return ()
        asked = next((it.text for it in reversed(self.request.messages) if it.role == "user"), "")
        return self.weights.tokenize(continuation(opened[0], asked, opened[1]))

    @cached_property
    def _drafter(self) -> Drafter:
        return self.drafters.start(self.request)
