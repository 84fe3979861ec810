import weakref
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from radstats.resampling.sharing import once, sharing


@dataclass(frozen=True, slots=True)
class Slotted:
    name: str


def n_learnt(*givens):
    with sharing():
        return len({once((given,), object) for given in givens})


@pytest.mark.parametrize(
    ("make", "other"),
    [
        (lambda: Slotted("a"), Slotted("b")),
        (lambda: np.array(["a", pd.NA], dtype=object), np.array([pd.NA, "a"], dtype=object)),
        (lambda: np.array([[1.0, np.nan]]), np.array([[1.0], [np.nan]])),
        (lambda: {"top": 1}, {"top": 1.0}),
    ],
)
def test_only_what_is_the_same_in_every_part_is_shared(make, other):
    assert n_learnt(make(), make()) == 1
    assert n_learnt(make(), other) == 2


def test_no_rows_are_kept():
    with sharing():
        rows = np.ones((5, 3))
        found, alive = once((rows,), object), weakref.ref(rows)
        del rows
        assert alive() is None
        assert once((np.ones((5, 3)),), object) is found
