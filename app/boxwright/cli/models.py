"""`boxwright models`"""

from boxwright.cli import console, options
from boxwright_core.models.cards import installed_weights, user_weights_folder
from boxwright_core.models.table import MODELS


def models(as_json: options.Json = False) -> None:
    """List the models and their installed weights."""
    installed = installed_weights()
    if as_json:
        console.say_json([{"name": w.name, "path": str(w.path), "card": w.card} for w in installed])
        return
    defaults = {model.default_weights for model in MODELS}
    rows = (
        [
            weights.name + (" (default)" if weights.name in defaults else ""),
            weights.card.model,
            str(len(weights.card.classes)),
            weights.card.description,
            weights.card.licence,
        ]
        for weights in installed
    )
    console.say_table(["weights", "model", "classes", "about", "licence"], rows, numeric=False)
    console.note(f"Your own weights are listed when they are in {user_weights_folder()}")
