"""The assistants that Usher can serve, by name."""

from pathlib import Path

from policy.assistant import Assistant, Surroundings
from policy.model.storage import SHIPPED, ModelError


def load_assistant(
    name: str, model: Path | None, surroundings: Surroundings, corpus: Path | None = None
) -> Assistant:
    """Without a model folder, the cinema assistant takes the shipped weights."""
    if name == "cinema":
        from policy.cinema.assistant import CinemaAssistant

        return CinemaAssistant.load(model or SHIPPED, surroundings)
    if name != "multiwoz":
        raise ModelError(f"there is no assistant called {name!r}; there are cinema and multiwoz")
    if model is None or corpus is None:
        raise ModelError("the multiwoz assistant needs a trained model and the corpus folder")
    from policy.research.multiwoz.assistant import load

    return load(model, corpus)
