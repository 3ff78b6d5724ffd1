"""Which model is offered when BotPsy cannot be had: the best that this computer has memory for."""

from deskhand_models.catalog import CATALOG, FALLBACKS, Model


def fitting() -> list[Model]:
    """The fallbacks that fit, best first. If none does, the smallest is still worth a try."""
    import psutil

    total = psutil.virtual_memory().total
    names = [name for name, needed in FALLBACKS.items() if needed <= total]
    return [CATALOG[name] for name in names or [*FALLBACKS][-1:]]


def instead_of(refused: Model) -> Model | None:
    """What to offer once the hub has refused this model. Each refusal leads further down."""
    if refused.name not in CATALOG:
        return None
    return next((model for model in fitting() if _rank(model) > _rank(refused)), None)


def better_than(model: Model) -> Model | None:
    """The best fallback that fits, if this is one that scores lower."""
    if _rank(model) <= 0:
        return None
    best = fitting()[0]
    return best if _rank(best) < _rank(model) else None


def _rank(model: Model) -> int:
    """Its place among the fallbacks. Any other model comes before them all."""
    return [*FALLBACKS].index(model.name) if model.name in FALLBACKS else -1
