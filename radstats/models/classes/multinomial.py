"""Multinomial logistic regression."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import pandas as pd

from radstats.data.classes import ClassCoding, Classes, label_of_class
from radstats.errors import OptionError, did_you_mean, listed
from radstats.models.chain import Chain
from radstats.models.classes.regression import ClassRegressionModel
from radstats.models.classes.regression_fit import ClassRegressionFit
from radstats.models.classes.signature import ClassSignatureChain
from radstats.models.fit import Fit
from radstats.notes import Note, Sentence
from radstats.outcomes.classes.kind import CLASSES, ORDERED

_GROUPED = Sentence(
    "multinomial_grouped",
    "The penalty took a feature's coefficients together, so that it entered for every class or "
    "for none, whatever the reference class.",
)


@dataclass(frozen=True)
class Multinomial(ClassRegressionModel[ClassRegressionFit]):
    """Multinomial logistic regression, for three or more classes such as histological subtypes.

    Each class has its own coefficients against a reference class, and ``predict`` gives a column
    for each. A ``Signature`` learns a score for each class against the rest. Where the classes are
    separated, Firth's (1993) fit is used and stated.

    Parameters
    ----------
    formula, steps, cluster, penalty, rule
        As for ``Logistic``. The LASSO keeps or drops a feature for all the classes together.
    reference
        The class that odds ratios are against; by default the first. No risk depends on it.
    order
        The classes from the lowest to the highest, if they have an order. The fit ignores it, but
        kappa is then weighted, and the model can be compared with an ``Ordinal`` one.

    See Also
    --------
    Ordinal, Classifier, Logistic

    References
    ----------
    Firth D. Bias reduction of maximum likelihood estimates. Biometrika 1993;80:27–38.

    Examples
    --------
    >>> import radstats as rs
    >>> nodules = rs.datasets.lidc()
    >>> model = rs.Multinomial("nodule_type ~ diameter", reference="solid", cluster="patient")
    >>> model.fit(nodules).predict(nodules).shape[1]
    3
    """

    serves = (CLASSES, ORDERED)
    regression: ClassVar[Note] = Sentence("multinomial", "multinomial logistic regression")()
    signature_methods: ClassVar[Note] = Sentence(
        "multinomial_signature", "Each class had a score of its own, learnt against the rest."
    )()

    reference: object = field(default=None, kw_only=True)

    def reference_of(self, outcome: Classes) -> int:
        return 0 if self.reference is None else outcome.labels.index(label_of_class(self.reference))

    def resolve(self, data: pd.DataFrame) -> Chain:
        chain = super().resolve(data)
        coding = chain.layout.response.coding
        assert isinstance(coding, ClassCoding)
        if self.reference is not None and label_of_class(self.reference) not in coding.labels:
            raise OptionError(
                f"reference={self.reference!r} is not a class of {coding.column!r}, which holds "
                f"{listed(coding.levels)}.{did_you_mean(self.reference, coding.labels)}"
            )
        return chain.by_class() if isinstance(chain, ClassSignatureChain) else chain

    def final_methods(self, subject: Note) -> list[Note]:
        own = super().final_methods(subject)
        return [*own, _GROUPED()] if self.penalty in ("lasso", "elastic_net") else own

    def extend(self, fit: Fit, **fields: Any) -> ClassRegressionFit:
        return fit._extended(ClassRegressionFit, **fields)
