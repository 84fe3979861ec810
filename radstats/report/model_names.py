"""What each model is called, in the captions, the text and the questions of one report."""

from collections.abc import Iterable
from dataclasses import dataclass

from radstats.models.fit import Fit
from radstats.models.model import DROPPED, UNFILLED
from radstats.notes import ModelMethods
from radstats.result import Result


@dataclass(frozen=True)
class ModelNames:
    """A model goes by its name in a study or comparison, or else by a number if there are several.

    Different models of one name are numbered too. A lone model has no name.
    """

    by_model: dict[ModelMethods, str]

    @classmethod
    def among(cls, results: Iterable[Result]) -> "ModelNames":
        models = list(dict.fromkeys(model for result in results for model in result._models()))
        names: dict[ModelMethods, str] = {}
        for model in (model for model in models if model.name):
            namesakes = sum(other.name == model.name and other.is_fitted for other in names)
            is_repeat = model.is_fitted and namesakes > 0
            names[model] = f"{model.name} ({namesakes + 1})" if is_repeat else model.name
        by_text = {_text(model): name for model, name in reversed(names.items())}
        numbers = (f"Model {k}" for k in range(1, len(models) + 1))
        free = (name for name in numbers if name not in names.values())
        several = len(set(map(_text, models))) > 1
        for model in (model for model in models if not model.name):
            recipes = [m.name for m in models if not m.is_fitted and _is_declared_as(model, m)]
            # A fit goes by the name under which its very model was cross-validated.
            recipe = recipes[0] if len(set(recipes)) == 1 else ""
            names[model] = by_text.get(_text(model)) or recipe or (next(free) if several else "")
        return cls({model: names[model] for model in models})

    def of_fit(self, fit: Fit) -> str:
        own = _text(fit._model_methods)
        return next((name for model, name in self.by_model.items() if _text(model) == own), "")

    def of_result(self, result: Result) -> str:
        """The name of its model, unless it has several, or names its models itself."""
        models = result._models()
        return self.by_model[models[0]] if len(models) == 1 and not models[0].name else ""


def is_recipe_of(model: ModelMethods, other: ModelMethods) -> bool:
    own, others = (getattr(each.opening, "formulas", ()) for each in (model, other))
    return own == others and set(model.steps) <= set(other.steps)


def _is_declared_as(fitted: ModelMethods, model: ModelMethods) -> bool:
    """A fit says whom it left out before the sentences of its model, and what it found after."""
    steps = tuple(each for each in fitted.steps if each not in (DROPPED(), UNFILLED()))
    return is_recipe_of(model, fitted) and steps[: len(model.steps)] == model.steps


def _text(model: ModelMethods) -> tuple[str, ...]:
    return model.opening, *model.steps
