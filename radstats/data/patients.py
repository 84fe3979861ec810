"""Which column says that several rows are one patient's."""

import re
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from radstats.errors import DataError, OptionError, listed, spelled
from radstats.notes import Note, Sentence

# A column of ids; None to look for one; or False if every row is a patient of its own.
ClusterChoice: TypeAlias = str | Literal[False] | None
Origin: TypeAlias = Literal["declared", "found", "declined"]

_SUFFIX = r"(id|uu?id|no|nr|num|number|nummer|code|name|key|identifier|index|idx|ref|hash|barcode)"
_PERSON = r"(patient(en|e)?|pati ë nt|paciente|paziente|subj(ect)?|participant|person|pat|pt)"
# What a merge or an anonymiser adds, as in patient_id_x.
_TAG = r"( ([xy\d]|anon\w*|hash(ed)?|new|old|orig(inal)?))?"
# Matched against a name's words, such as "info patient id" for INFO_PatientID.
_PATIENT = re.compile(
    rf"((.* )?({_PERSON}|individual|animal|donor) ?{_SUFFIX}|(id|code) ?{_PERSON}"
    rf"|patient|subject|participant|person|paciente|paziente|subj|pat|pid|usubjid|(.* )?mrn"
    rf"|(medical record|nhs) ?{_SUFFIX}){_TAG}|(patient|subject|participant|person)s"
    r"|(患者|病人|환자) ?(id|编号|番号|번호|姓名)?|住院号|病历号"
)
# A hospital's id or number may be a patient's or a site's, so its values must decide.
_CASE = re.compile(
    rf"(id|(case|record) ?{_SUFFIX}?|(study|sample|research|anon(ymi[sz]ed)?|pseudo) ?{_SUFFIX}"
    rf"|pseudonym|(hospital|inpatient) ?(id|no|nr|num|number)){_TAG}"
)
_LESION = re.compile(rf"(lesion|nodule|tumou?r) ?{_SUFFIX}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_a-zA-Z]+")
# Fewer values are a flag. Under a vaguer name, a few are sites, or lesions counted within patients.
_FEWEST_PATIENTS = 3
_FEWEST_CASES = 10
_MOST_ROWS_PER_CASE = 10
# So many cases are no sites, however many slices or scans each has.
_PLENTY_OF_CASES = 30
_MOST_WITHOUT_ID = 0.25
# Rows that agree in this many finely measured columns do not do so by chance.
_TELLING_COLUMNS = 3

PATIENTS_FOUND = Sentence(
    "patients_found", "The column {column:name} repeats, so it was taken as the patient id."
)
COPIES_FOUND = Sentence(
    "copies_found",
    "{n} {n:row repeats|rows repeat} another's measurements exactly. Resamples keep such copies "
    "together, but standard errors count them as different patients.",
)


class Patients(NamedTuple):
    """The column of patient ids, if any, and how that was settled."""

    column: str | None
    origin: Origin = "declared"

    @property
    def notes(self) -> tuple[Note, ...]:
        if self.origin != "found":
            return ()
        return (PATIENTS_FOUND(column=self.column),)


def check_cluster(cluster: object) -> None:
    if not (cluster is None or cluster is False or isinstance(cluster, str)):
        raise OptionError(
            "cluster= takes the name of the column that holds patient ids, or False if every row "
            "is a different patient."
        )


def find_patients(data: pd.DataFrame, cluster: ClusterChoice) -> Patients:
    """The declared column, or else the one that is named as a patient's id and repeats.

    Examples
    --------
    >>> lesions = pd.DataFrame({"PatientID": [1, 1, 2, 3], "lesion_id": [1, 2, 1, 1]})
    >>> find_patients(lesions, None).column, find_patients(lesions, False).column
    ('PatientID', None)
    """
    check_cluster(cluster)
    if cluster is not None:
        return Patients(cluster) if cluster else Patients(None, "declined")
    own, cases, lesions = id_candidates(data)
    repeating = [ids for ids in own or cases or lesions if ids.dropna().duplicated().any()]
    if not repeating:
        _refuse_ids_given_once(own or cases)
        return Patients(None)
    # Of copies, the column with the fewest gaps loses the fewest rows.
    ids = min(repeating, key=lambda each: each.isna().sum())
    rivals = [each for each in repeating if not (_within(each, ids) and _within(ids, each))]
    rivals += [each for each in cases if own and not _within(each, ids)]
    if rivals:
        raise DataError(
            f"{listed(each.name for each in (ids, *rivals))} all look like patient ids, and group "
            f"the rows differently. Name the right one, as in {spelled('cluster', ids.name)}, "
            f"or pass {spelled('cluster', False)} if every row is a different patient."
        )
    if ids.name not in data.columns:
        raise DataError(
            f"The index {ids.name!r} repeats, so some patients seem to have several rows. Make it "
            f"a column with data.reset_index(), or pass {spelled('cluster', False)} if every row "
            "is a different patient."
        )
    return Patients(str(ids.name), "found")


def copy_codes(x: np.ndarray) -> np.ndarray | None:
    """One code for each set of identical rows, as oversampling leaves them; None without any."""
    if x.shape[1] < _TELLING_COLUMNS:
        return None
    rows = np.ascontiguousarray(x).view(f"V{x.shape[1] * x.itemsize}")[:, 0]
    codes = pd.factorize(rows.astype(object))[0]
    distinct = x[np.unique(codes, return_index=True)[1]]
    if len(distinct) == len(x):
        return None
    n_values = 1 + (np.diff(np.sort(distinct, axis=0), axis=0) > 0).sum(axis=0)
    is_fine = n_values > max(len(distinct) / 2, _FEWEST_CASES)
    return codes if is_fine.sum() >= _TELLING_COLUMNS else None


def words_of(name: object) -> str:
    """A column's name as plain words, such as "info patient id" for INFO_PatientID."""
    return " ".join(_WORD.findall(name)).casefold() if isinstance(name, str) else ""


def id_candidates(data: pd.DataFrame) -> tuple[list[pd.Series], list[pd.Series], list[pd.Series]]:
    """The columns and index levels that seem to identify patients, cases and lesions."""
    own: list[pd.Series] = []
    cases: list[pd.Series] = []
    lesions: list[pd.Series] = []
    for name in dict.fromkeys([*data.columns, *data.index.names]):
        words = words_of(name)
        if not any(pattern.fullmatch(words) for pattern in (_PATIENT, _CASE, _LESION)):
            continue
        ids = data[name] if name in data.columns else data.index.get_level_values(name).to_series()
        ids, n_ids = ids.reset_index(drop=True), ids.nunique()
        # Fractions are measurements, unless the name is plain: 101.002 may be site and patient.
        is_plain = _PATIENT.fullmatch(words) and words.endswith("id") and words != "pid"
        if ids.dtype.kind == "f" and (ids.dropna() % 1 != 0).any() and not is_plain:
            continue
        if _PATIENT.fullmatch(words):
            if n_ids >= min(_FEWEST_PATIENTS, len(ids)):
                own.append(ids)
        elif _CASE.fullmatch(words) and n_ids >= _PLENTY_OF_CASES:
            cases.append(ids)
        elif n_ids >= max(_FEWEST_CASES, ids.count() / _MOST_ROWS_PER_CASE):
            (cases if _CASE.fullmatch(words) else lesions).append(ids)
    return own, cases, lesions


def _refuse_ids_given_once(candidates: list[pd.Series]) -> None:
    """A sheet may name each patient on the first of their rows, and leave the others blank."""
    if not candidates:
        return
    ids = min(candidates, key=lambda each: each.isna().sum())
    gaps = ids.isna()
    # Gaps in one stretch are a cohort that came without ids.
    if gaps.mean() > _MOST_WITHOUT_ID and (gaps & ~gaps.shift(fill_value=True)).sum() > 1:
        raise DataError(
            f"The id {ids.name!r} is blank in {gaps.sum():,} of {len(ids):,} rows. If those belong "
            f"to the patient above, fill it in with data[{ids.name!r}] = data[{ids.name!r}]"
            f".ffill(). Pass {spelled('cluster', False)} if every row is a different patient."
        )


def _within(inner: pd.Series, outer: pd.Series) -> bool:
    """Whether rows that share an ``inner`` id always share the ``outer`` one."""
    return bool((outer.groupby(inner, observed=True).nunique() <= 1).all())
