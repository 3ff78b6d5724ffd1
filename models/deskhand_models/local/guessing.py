"""What is worth putting in the same pass as a reply's latest token."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from deskhand_models.dialects.base import Dialect
from deskhand_models.local.context import MOST_OUTPUTS
from deskhand_models.local.drafting import Drafter, Drafters
from deskhand_models.local.pass_times import PassTimes
from deskhand_models.local.prompt_lookup import continuation
from deskhand_models.local.weights import Weights
from deskhand_models.messages import Request

# After a wrong guess, a model that cannot be rewound also reads the right tokens again.
_RISK_OF_REREADING = 0.1


@dataclass
class Guesser:
    """Guesses for one reply: a call's values from the request, and prose from a drafter."""

    request: Request
    dialect: Dialect
    weights: Weights
    drafters: Drafters
    times: PassTimes
    rewinds: bool

    def __call__(self, written: Sequence[int], answer: str) -> Sequence[int]:
        if self.dialect.call_start not in answer:
            chance = self.times.share_of_one_more() + (0 if self.rewinds else _RISK_OF_REREADING)
            return self._drafter.draft(written, MOST_OUTPUTS - 1, chance)
        if not (opened := self.dialect.open_value(answer)):
            return ()
        asked = next((it.text for it in reversed(self.request.messages) if it.role == "user"), "")
        return self.weights.tokenize(continuation(opened[0], asked, opened[1]))

    @cached_property
    def _drafter(self) -> Drafter:
        return self.drafters.start(self.request)
