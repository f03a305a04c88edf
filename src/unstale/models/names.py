"""One name for a model, whether or not its cutoff is known."""

from collections.abc import Iterable

from unstale.base.errors import BadInput
from unstale.models.cutoffs import Model, find_model
from unstale.models.measured import Summary


def known_model(name: str) -> Model | None:
    try:
        return find_model(name)
    except BadInput:
        return None


def model_name(name: str) -> str:
    return model.id if (model := known_model(name)) else name.strip().lower()


def cutoffs_of(names: Iterable[str], summary: Summary) -> dict[str, str | None]:
    """A model that is not listed is known by its runs, with the cutoff that it stated there, if any."""
    measured = {*summary.cutoffs, *(found.model for found in summary.boundaries)}
    cutoffs: dict[str, str | None] = {}
    for name in names:
        if not known_model(name) and model_name(name) in measured:
            cutoffs[model_name(name)] = summary.cutoffs.get(model_name(name))
        else:
            cutoffs[find_model(name).id] = find_model(name).cutoff
    return cutoffs
