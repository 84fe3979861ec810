import pytest

import radstats as rs
from radstats.errors import OptionError
from radstats.notes import Sentence, Words, over_times
from radstats.tables.labels import Labels
from radstats.tables.styles import STYLES
from radstats.tables.wording import Wording
from tests.verbs.test_study import DEV

SAID = Sentence(
    "test_words", "{n} {n:#row was|#rows were}{m:from} free of {#event} at {time:time}."
)


def text(*results, **options):
    return " ".join(repr(rs.Report(*results, **options)).split())


def test_a_sentence_takes_a_documents_words():
    note = SAID(n=9, m=4, time=1.0)
    assert note == "9 rows were from 4 patients free of the event at time 1."
    wording = Wording(STYLES["plain"], Labels(), Words(("patient", "patients"), "relapse", "years"))
    assert wording.cell(note) == "9 patients were free of relapse at 1 year."
    joined = over_times(
        [SAID(n=9, m=4, time=time) for time in (1, 2, 3)] + [SAID(n=1, m=1, time=5)]
    )
    assert [wording.cell(each) for each in joined] == [
        "9 patients were free of relapse at 1, 2 and 3 years.",
        "1 patient was free of relapse at 5 years.",
    ]


def test_rows_are_patients_unless_a_patient_has_several():
    data = DEV.assign(own=DEV.index, shared=DEV.index // 2)
    single, several = (rs.Logistic("y ~ age", cluster=id).fit(data) for id in ("own", "shared"))
    assert "developed on 120 patients, with" in text(single)
    assert "developed on 120 lesions from 60 patients" in text(several)
    assert "which the text calls lesions" in text(several)
    assert "The tables show 'age' as named in the data" in text(several)
    words = {"row": ("metastasis", "metastases"), "event": "relapse"}
    stated = text(several, words=words, labels={"age": "Age"})
    assert "120 metastases from 60 patients" in stated
    assert "events (relapse)" in stated
    assert "Wording" not in stated


def test_the_unit_of_time_is_read_from_a_name_or_label_or_else_asked_for():
    fit = rs.Cox("Surv(t, y) ~ age").fit(DEV)
    assert "Times have no unit" in text(fit)
    for options in ({"labels": {"t": ("Follow-up", "years")}}, {"words": {"time": "years"}}):
        assert rs.Report(fit, **options).quote(SAID(n=2, m=2, time=2)).endswith("at 2 years.")


@pytest.mark.parametrize("words", ["death", {"evnt": "death"}, {"event": 1}, {"row": "nodules"}])
def test_bad_words_are_refused(words):
    with pytest.raises(OptionError):
        rs.Report(words=words)


def test_one_word_cannot_name_two_events():
    data = DEV.assign(z=DEV.age > 0)
    fits = [rs.Logistic(f"{outcome} ~ x0").fit(data) for outcome in "yz"]
    with pytest.raises(OptionError, match="several"):
        text(*fits, words={"event": "death"})
