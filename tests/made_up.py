"""The model of the manual's worked example, which no code of the project knows."""

import re
import sys
import types
from pathlib import Path

from boxwright_core.engine.tasks import Choice
from boxwright_core.models import table

PAGE = (Path(__file__).parents[1] / "docs/extending.md").read_text("utf-8")
MODULE, ROW, READER, READER_ROW = re.findall("```python\n(.*?)```", PAGE, re.DOTALL)
(MODEL,) = eval(ROW, {"Model": table.Model})


def install(setattr=setattr):
    module = sys.modules["boxwright_core.models.scouts"] = types.ModuleType(
        "boxwright_core.models.scouts"
    )
    exec(MODULE, vars(module))
    setattr(table, "MODELS", (*table.MODELS, MODEL))


class MadeUpChoice(Choice):
    """Teaches the window's worker the model."""

    def load(self):
        if MODEL not in table.MODELS:
            install()
        return super().load()
