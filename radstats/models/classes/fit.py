"""What every fitted model of classes does: it gives a risk of each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from radstats.data.classes import ClassCoding
from radstats.data.columns import as_frame
from radstats.errors import OptionError
from radstats.models.fit import Fit
from radstats.models.training_data.leak import remember_risks


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClassFit(Fit):
    @property
    def _coding(self) -> ClassCoding:
        assert isinstance(self._layout.response.coding, ClassCoding)
        return self._layout.response.coding

    def predict(self, data: pd.DataFrame, *, time: float | None = None) -> pd.DataFrame:
        """The risk of each class, as a column named by it, on the data's index.

        Incomplete rows, and values far outside training, are warned of as for any fit.

        Returns
        -------
        pandas.DataFrame

        See Also
        --------
        classify
        """
        if time is not None:
            raise OptionError("A risk at a time needs a Surv(time, status) outcome.")
        data = as_frame(data)
        sample, complete = self._complete_rows(data)
        self._warn_of_inputs(data[complete])
        self._remember_own_rows(data, complete)
        scores, risks = (
            np.full(len(data), np.nan),
            np.full((len(data), len(self._coding.levels)), np.nan),
        )
        if complete.any():
            prediction = self._predictor.predict(sample)
            scores[complete], risks[complete] = prediction.score, prediction.risk
        for column in risks.T:
            remember_risks(column, scores)
        frame = pd.DataFrame(risks, index=data.index, columns=list(self._coding.levels))
        frame.attrs = dict(data.attrs)
        return frame

    def classify(self, data: pd.DataFrame) -> pd.Series:
        """Each row's most probable class. A tie goes to the earlier.

        Returns
        -------
        pandas.Series

        See Also
        --------
        predict
        """
        risks = self.predict(data)
        codes = np.where(risks.isna().any(axis=1), -1, risks.to_numpy().argmax(axis=1))
        classes = pd.Categorical.from_codes(codes, risks.columns, ordered=self._coding.ordered)
        frame = pd.Series(classes, index=risks.index, name="class")
        frame.attrs = risks.attrs
        return frame

    def recalibrate(self, data: pd.DataFrame, *, method: str = "intercept") -> Self:
        """Refused: a model of classes is fitted again instead."""
        raise OptionError(
            "A model of three or more classes cannot be recalibrated. Fit it again to the new "
            "patients, with fit.model.fit(data)."
        )
