"""Whether a model is more than a measure of lesion size."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from radstats.data.feature_names import is_radiomic_feature
from radstats.errors import OptionError, did_you_mean
from radstats.models.fit import Fit
from radstats.notes import LABELLED, Sentence, ask, names
from radstats.outcomes.metric import METRICS, Key
from radstats.report.model_names import ModelNames
from radstats.report.placed import Placed, fits_in
from radstats.result import Result
from radstats.tables.document import Numbered
from radstats.tables.styles import Written
from radstats.verbs.added_value.result import AddedValue
from radstats.verbs.compare.result import Comparison
from radstats.verbs.performance.rows import cell_of, label_of
from radstats.verbs.study.result import Study

_TRACKING = 0.9
_FEWEST_ROWS = 10
_OF_LESION = r"(?:tumou?r|nodule|lesion|shape|max|maximum|longest|mean)[ _.]?"
_UNIT = r"(?:[ _.(]+(?:mm|cm|ml|cc)[3³]?\)?)?"
# In order of preference; within one, the shortest name wins.
_SIZE_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:{_OF_LESION})*diameter{_UNIT}",
        rf"(?:{_OF_LESION})*(?:volume|size){_UNIT}",
        r"(?:.+[_.])?original_shape(?:2D)?_(?:Maximum(?:3D)?Diameter|MeshVolume|VoxelVolume)",
        r"(?:.+[_.])?original_shape_Maximum2DDiameter(?:Slice|Row|Column)",
    )
]

_TRACKS = Sentence(
    "size_tracked",
    "{features} {n:tracks|track} size (absolute rank correlation with {size:name} of {least} or "
    "more).",
)
_MORE_THAN_SIZE = Sentence("size_more_than", "Is the model measuring more than size?")()
_NO_GAIN = Sentence(
    "size_no_gain",
    "No gain over size alone ({size:name}) is shown for {rivals:*, }: in {label}, {first} minus "
    "{second} is {difference}.",
)
_WHAT_IS_ADDED = Sentence("size_what_is_added", "What do the features add to size?")()
_NOT_COMPARED = Sentence("size_not_compared", "No model is compared with size alone ({size:name}).")
_ANY_BETTER = Sentence("size_any_better", "Does any do better?")()


@dataclass(frozen=True)
class Size:
    """``column`` is the one that the user named, if any."""

    column: str | None = None

    def check(self, placed: Sequence[Placed]) -> None:
        """Refuse a named column that none of the fits' data has."""
        fits = [fit for fit in fits_in(placed) if fit._training is not None]
        known = [name for fit in fits for name in _measurements(fit)]
        if fits and self.column is not None and self.column not in known:
            raise OptionError(
                f"size={self.column!r} is not a numeric column of the data that the report's "
                f"models were fitted to.{did_you_mean(self.column, known)}"
            )

    def is_size(self, name: str) -> bool:
        return name == self.column or any(pattern.fullmatch(name) for pattern in _SIZE_NAMES)

    def tracking(
        self, placed: Sequence[Placed], models: ModelNames
    ) -> Iterator[tuple[str, list[Numbered]]]:
        """Ask about predictors that rank rows as size does, with the tables of their fits."""
        for fit, tables in fits_in(placed).items():
            data = _measurements(fit)
            if (size := self._column_of(data)) and (found := self._tracking(fit, data, size)):
                features = names(found, most=3)
                finding = _TRACKS(features=features, n=len(found), size=size, least=_TRACKING)
                if name := models.of_fit(fit):
                    finding = LABELLED(label=name, text=finding)
                yield ask(finding, _MORE_THAN_SIZE), tables

    def contrasts(self, result: Result) -> list["Contrast"]:
        """The differences in discrimination between something else and size alone."""
        frame = result.estimates
        ranking = [name for name, metric in METRICS.items() if metric.chance is not None]
        rows = frame[frame["statistic"].isin([f"{name}_difference" for name in ranking])]
        if "first" not in rows:
            return []
        if "group" in rows:
            rows = rows[rows["group"].isna()]
        found = []
        for row in rows.itertuples():
            first, second = (self._sole_size(result, name) for name in (row.first, row.second))
            if second and not first:
                found.append(Contrast(row.first, second, row, row.lower > 0))
            elif first and not second:
                found.append(Contrast(row.second, first, row, row.upper < 0))
        return found

    def no_gain(self, result: Result) -> Iterator[str]:
        """Ask about the rivals of size whose gain is in doubt by every measure and horizon."""
        contrasts = self.contrasts(result)
        winners = {contrast.rival for contrast in contrasts if contrast.gains}
        doubtful = {c.rival: c for c in contrasts if c.rival not in winners}
        if doubtful:
            first = next(iter(doubtful.values()))
            finding = _NO_GAIN(
                size=first.size,
                rivals=doubtful,
                label=label_of(Key.of(first.row)),
                first=first.row.first,
                second=first.row.second,
                difference=Written.of(cell_of(first.row)),
            )
            yield ask(finding, _WHAT_IS_ADDED)

    def not_compared(self, placed: Sequence[Placed]) -> Iterator[str]:
        """Ask for a comparison, if a model of features had a size column to be compared with."""
        fits = fits_in(placed)
        if any(self._only_size(_variables(fit)) for fit in fits) or any(
            self.contrasts(entry.result) or self._is_adjusted(entry.result) for entry in placed
        ):
            return
        for fit in fits:
            has_features = fit.selected or any(map(is_radiomic_feature, fit._layout.named))
            if has_features and (size := self._column_of(_measurements(fit))):
                yield ask(_NOT_COMPARED(size=size), _ANY_BETTER)
                return

    def _is_adjusted(self, result: Result) -> bool:
        """Whether the features were set against a model that holds size, among other terms."""
        if isinstance(result, Study) and len(result.inputs) > 1:
            reference = result.fits.get(result.reference)
            is_plain = reference is not None and not reference._layout.block
            return is_plain and any(map(self.is_size, result.inputs[result.reference]))
        return isinstance(result, AddedValue) and any(map(self.is_size, result.named))

    def _tracking(self, fit: Fit, data: pd.DataFrame, size: str) -> list[str]:
        names = [name for name in _variables(fit) if name in data and not self.is_size(name)]
        ranks = data.loc[data[size].notna(), [size, *names]].rank()
        ranks = ranks.loc[:, (ranks.count() >= _FEWEST_ROWS) & (ranks.nunique() > 1)]
        if not names or size not in ranks:
            return []
        correlation = ranks.drop(columns=size).corrwith(ranks[size]).abs()
        return correlation.index[correlation >= _TRACKING].tolist()

    def _column_of(self, data: pd.DataFrame) -> str | None:
        if self.column is not None:
            return self.column if self.column in data else None
        names = sorted(map(str, data), key=len)
        matches = (name for pattern in _SIZE_NAMES for name in names if pattern.fullmatch(name))
        return next(matches, None)

    def _only_size(self, names: Sequence[str]) -> str | None:
        return names[0] if names and all(map(self.is_size, names)) else None

    def _sole_size(self, result: Result, name: str) -> str | None:
        """The size column, if what is compared under this name reads nothing else."""
        if isinstance(result, Comparison | Study):
            return self._only_size(result.inputs[name])
        return self._only_size([name])


@dataclass(frozen=True)
class Contrast:
    rival: str
    size: str
    row: Any
    gains: bool


def _variables(fit: Fit) -> list[str]:
    return [*fit.needed.named, *fit.selected]


def _measurements(fit: Fit) -> pd.DataFrame:
    """The numeric columns of the training rows. A saved fit has none."""
    if fit._training is None:
        return pd.DataFrame()
    data = pd.concat([fit._training.data, fit._training.unused], axis=1)
    return data.drop(columns=list(fit._layout.response.columns)).select_dtypes("number")
