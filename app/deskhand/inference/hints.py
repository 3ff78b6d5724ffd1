"""What a further download would improve, for `model list` and `doctor`."""

from deskhand.inference.models import Models
from deskhand_models.catalog import EMBEDDER, download_size


def download_hint(models: Models) -> str:
    """One line, or "". A better model brings the embedder too, so it is named alone."""
    if better := models.better():
        cost = "already here" if models.library.has(better) else download_size(better)
        return (
            f"{better.title} gets more requests right and fits this computer:"
            f" run 'deskhand model use {better.name}' ({cost})."
        )
    if models.lacks_embedder():
        model = models.current()
        return (
            f"The helper model {EMBEDDER.title} would guide {model.title} better:"
            f" run 'deskhand model get {model.name}' ({download_size(EMBEDDER)})."
        )
    return ""
