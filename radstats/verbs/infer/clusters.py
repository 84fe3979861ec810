"""The tests of ``infer`` that need no splitting: the whole block, its clusters, each feature."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from radstats.data.sample import Sample
from radstats.models.chain import Chain
from radstats.models.signature.linear_score import null_model
from radstats.notes import Sentence, names
from radstats.outcomes.findings import TidyRow
from radstats.outcomes.kinds import kind_of
from radstats.stats.signature.feature_clusters import MOST_CLUSTERED, cluster_tests
from radstats.stats.splits import child_seed
from radstats.tables.cells import Cell, Count, Name, PValue
from radstats.tables.table import Row, Table
from radstats.verbs.added_value.block_test import named_terms, tested_rows

ASSOCIATION = "marginal_association"
_CLOSE = 0.5
_MOST_CLUSTERS = 15

_GIVEN = Sentence("infer_given", ", given {terms}")
_HYPOTHESIS = Sentence(
    "infer_cluster_hypothesis",
    "Each {p}-value tests that no feature of the set is related to the outcome{given}, and allows "
    "for all the clusters at once. The other features are not held fixed, so a cluster can be "
    "significant through its correlation with another.",
)
_SHOWN = Sentence(
    "infer_clusters_shown",
    "A significant cluster is divided until its parts correlate at {r:g} or more, or neither is "
    "significant. The leading feature has the largest score.",
)
_SPREAD = Sentence(
    "infer_spread", "The evidence is spread too thinly to place it in any one cluster."
)()
_MORE = Sentence("infer_more_clusters", "Not shown: {n} more significant {n:cluster|clusters}.")
_FROM_THE_TOP = Sentence(
    "infer_from_the_top",
    "Features were tested from the whole block down ({@Meinshausen 2008}), each set against the "
    "marginal null hypothesis that none of its features was related to the outcome{given}, without "
    "adjustment for the other features.",
)
_TREE = Sentence(
    "infer_tree",
    "Clusters of features were formed by average linkage on the absolute correlations of the "
    "features' normal scores{given}, after only those steps that do not use the outcome.",
    detail=True,
)
_NO_TREE = Sentence(
    "infer_no_tree",
    "With over {n} features, no clusters were formed between the whole block and single features.",
    detail=True,
)
_FLIPS = Sentence(
    "infer_flips",
    "Score tests flipped the signs of patients' contributions {n} times ({@Hemerik et al. 2020}). "
    "The whole block was tested by the sum of squares and the maximum of the standardised scores. "
    "If it was significant, each set's sum of squares, on a normal scale, was referred to the "
    "largest over all sets in each flip ({@Westfall and Young 1993}), and a set was significant "
    "if any part of it was; this combination, which is our own, controls the family-wise error "
    "over the sets.",
    detail=True,
)


@dataclass(frozen=True, eq=False)
class FeatureClusters:
    """Tidy rows for the block, each significant cluster and each feature, and their wording."""

    rows: tuple[TidyRow, ...]
    given: str
    methods: tuple[str, ...]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, chain: Chain, sample: Sample, level: float, seed: int) -> "FeatureClusters":
        sample, dropped = tested_rows(chain, sample, seed)
        null = null_model(sample, sample.named_matrix())
        found = cluster_tests(sample.block, null, seed=child_seed(seed, "flips"))

        def row(node: int) -> TidyRow:
            p_value = found.p_values[node]
            return {
                "statistic": ASSOCIATION,
                "p_value": p_value,
                "p_mc_error": np.sqrt(p_value * (1 - p_value) / found.n_flips),
                "n_features": len(found.tree.members(node)),
            }

        rows = [row(-1)]
        groups: dict[int, str] = {}
        for number, node in enumerate(found.findings(1 - level, _CLOSE), 1):
            rows.append(row(node) | {"group": f"Cluster {number}"})
            groups |= dict.fromkeys(found.tree.members(node).tolist(), rows[-1]["group"])
        for j, column in enumerate(found.tested):
            own = {"term": sample.names[column], "group": groups.get(j), "z": found.scores[j]}
            rows.append(row(j) | own)
        terms = named_terms(chain.terms)
        given = _GIVEN(terms=names(terms, quoted=False)) if terms else ""
        unclustered = (_NO_TREE(n=MOST_CLUSTERED),) if len(found.tested) > MOST_CLUSTERED else ()
        family = kind_of(sample.outcome).regression_methods()
        methods = (
            _FROM_THE_TOP(given=given),
            *(unclustered or [_TREE(given=given)]),
            _FLIPS(n=found.n_flips),
            *dropped,
            *family,
        )
        return cls(tuple(rows), given, methods, (*unclustered, *dropped, *family))

    def members(self) -> dict[str, list[str]]:
        """The features of each significant cluster, from the largest score down."""
        features = [row for row in self.rows if "term" in row]
        features.sort(key=lambda row: -abs(row["z"]))
        return {
            cluster["group"]: [row["term"] for row in features if row["group"] == cluster["group"]]
            for cluster in self.rows[1:]
            if "term" not in cluster
        }

    def table(self, level: float) -> Table:
        whole, members = self.rows[0], self.members()
        p_values = pd.Series({row["term"]: row["p_value"] for row in self.rows if "term" in row})
        alone = p_values < 1 - level

        def line(label: str, features: list[str], leader: Cell, row: TidyRow, indent: int) -> Row:
            counts = Count(len(features)), Count(int(alone[features].sum()))
            return Row([label, *counts, leader, PValue(row["p_value"])], indent=indent)

        lines = [line("All features", list(alone.index), None, whole, 0)]
        for (label, features), row in zip(members.items(), self.rows[1:], strict=False):
            lines.append(line(label, features, Name(features[0]), row, 1))
        notes: list[Cell] = [_HYPOTHESIS(given=self.given), *self.notes]
        if members:
            notes.append(_SHOWN(r=_CLOSE))
        elif whole["p_value"] < 1 - level:
            notes.append(_SPREAD)
        if len(members) > _MOST_CLUSTERS:
            notes.append(_MORE(n=len(members) - _MOST_CLUSTERS))
        columns = ["Set", "Features", "Singly significant", "Leading feature", "p"]
        caption = "Clusters of features that are related to the outcome"
        return Table(caption, columns, lines[: _MOST_CLUSTERS + 1], notes=notes)
