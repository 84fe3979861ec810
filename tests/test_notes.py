import pickle

import numpy as np
import pytest

from radstats.notes import Sentence, levels, names
from radstats.tables.cells import Interval
from radstats.tables.labels import Labels
from radstats.tables.styles import STYLES, Written
from radstats.tables.wording import Wording

FOUND = Sentence(
    "test_found",
    "In {n} {n:row|rows} of {columns}, it was {auc} or {half:.2f}, above {0.5} by a {p}-value "
    "({@Firth 1993}), at {where} with seed {seed:d}: {remark}",
)
NOTE = FOUND(
    n=np.int64(12345),
    columns=names(["age", "f_1", "sex"], most=2),
    auc=Written.of(Interval(0.1, -0.2, 0.4, 1)),
    half=0.6,
    where=levels(["1.5", 1000]),
    seed=20000,
    remark="doi:10.7937/x {0} 101,102 'age'",
)


def test_a_note_is_its_own_plain_text():
    assert NOTE == (
        "In 12,345 rows of 'age', 'f_1' and 1 more, it was 0.1 (−0.2 to 0.4) or 0.60, above 0.5 by "
        "a p-value (Firth 1993), at '1.5', 1000 with seed 20000: doi:10.7937/x {0} 101,102 'age'"
    )


def test_a_document_styles_our_values_and_leaves_the_users_text():
    wording = Wording(STYLES["lancet"], Labels({"age": "Age (years)"}))
    assert wording.cell(NOTE) == (
        "In 12\u202f345 rows of age (years), 'f_1' and 1 more, it was 0·1 (−0·2 to 0·4) or 0·60, "
        "above 0·5 by a p-value (Firth 1993), at '1.5', 1000 with seed 20000: doi:10.7937/x {0} "
        "101,102 'age'"
    )


def test_a_note_keeps_its_code_values_and_citations_through_a_worker():
    outer = pickle.loads(pickle.dumps(Sentence("test_outer", "{@Cox 1972:t}: {x:* }")(x=[NOTE])))
    assert outer.citations == ["Cox 1972", "Firth 1993"]
    assert FOUND.among(outer.values["x"])[0].values["auc"].cell.lower == -0.2


def test_a_code_has_one_wording():
    with pytest.raises(ValueError, match="Two sentences"):
        Sentence("test_found", "Another")
