"""The command line that the analyses share: its options, and the checks of what was typed."""

import argparse
import ast
import difflib
import re
import sys
import warnings
from functools import partial
from pathlib import Path

import pandas as pd

import radstats as rs

SUFFIXES = (".docx", ".html", ".tex", ".md")

SEVERAL = {"nargs": "+"}
COMMON = {
    "formula": ("the outcome and the features, such as 'cancer ~ radiomics()'", {}),
    "event": ("the outcome's label for an event, unless it is 1", {}),
    "cluster": ("the column of patient ids", {}),
    "event_name": ("what the text calls the event, such as death", {}),
    "row_name": ("what the text calls a row, such as nodule", {}),
    "labels": ("a table with the columns column, label and (if you like) unit", {}),
    "read": ("options of rs.read, such as \"sheet='Data', decimal=','\"", {}),
    "out": ("the folder to write to", {"type": Path}),
}
FURTHER = {
    "clinical": ("the terms that are not radiomic, such as 'age + stage'", {}),
    "semantic": ("the columns that a radiologist read, joined by +", {}),
    "size": ("the column of lesion size", {}),
    "cohort": ("the column of centres or cohorts", {}),
    "development": ("its levels that develop the models; the others test them", SEVERAL),
    "by": ("a column of subgroups", {}),
    "competing": ("the status's labels for competing events", SEVERAL),
    "order": ("the classes of an ordered outcome, from the lowest", SEVERAL),
    "times": ("horizons, for a Surv() outcome", {"nargs": "+", "type": float}),
    "time_unit": ("that of the follow-up", {"choices": ["days", "weeks", "months", "years"]}),
    "at": ("the sizes that part the strata", {"nargs": "+", "type": float}),
    "visit": ("the column of visits, in a table with a row for each scan", {}),
    "visits": ("two or three successive visits, from the earliest", SEVERAL),
    "lesion": ("the column of lesion ids, if a patient has several", {}),
    "change": ("absolute by default", {"choices": ["absolute", "relative", "log_ratio"]}),
    "scans": ("a table of serial scans of cancers, with their time in a column 'days'", {}),
    "retest": ("a table of the features measured again, with the same ids", {}),
    "retest_first": ("the first measurements, if the retest is of other patients", {}),
    "top": ("keep this many features by AUC(t), in place of all above 0.7", {"type": int}),
    "guidelines": (
        "these read nodule_type and diameter",
        {"nargs": "+", "choices": ["Lung-RADS", "Fleischner"]},
    ),
    "wide": ("search more selectors and learners, which takes minutes", {"action": "store_true"}),
    "n_trees": ("in each forest", {"type": int}),
    "n_resamples": ("refits of each model in cross-validation", {"type": int}),
}
COLUMNS = ("cluster", "size", "cohort", "by", "visit", "lesion")
TABLES = ("scans", "retest", "retest_first")
DEFAULTS = {"data": None, "credit": "", "flows": [], "change": "absolute", "guidelines": []}
# The library's messages name these keywords, which have other flags here.
KEYWORDS = {"train": "development", "between": "visits", "id": "lesion"}
# An example's values of these would be wrong for another outcome.
OF_THE_OUTCOME = ("event", "event_name", "out")


def parse(description, example, outcome, needs, takes, **defaults):
    """Read the command line and its table. ``example`` gives the data and options for none.

    ``outcome`` is "binary", "censored" or "any". ``needs`` and ``takes`` name the required and the
    optional options, besides the common ones. Beside each option, the result has:

    data               the table
    columns            those that --formula reads, as rs.variables gives them
    outcome, features  the two sides of --formula
    baseline           the outcome against --size, --clinical and --semantic, as a formula
    signs              the columns of --semantic
    ids                --cluster and --lesion, which identify a lesion
    roles              keywords of a model: --cluster, --event, --competing and --order
    division           keywords of rs.split: by --cohort, or else a random third
    pairing            keywords of rs.delta: the ids, --visit, --change and the features
    repeated           keywords of rs.KeepReliable: --retest, --retest-first and the ids
    wording            keywords of rs.Report: the words, the labels and --size
    about              what a report says of the data: their source, cohorts and any exclusions
    files              the paths to write
    """
    warnings.formatwarning = lambda message, *_: f"Warning: {message}\n"
    needs, takes = needs.split(), takes.split()
    sys.excepthook = partial(_explain, [*COMMON, *needs, *takes])
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", nargs="?", type=Path, help="any file that rs.read opens")
    for name in dict.fromkeys([*COMMON, *needs, *takes]):
        text, how = (COMMON | FURTHER)[name]
        parser.add_argument(_flag(name), help=text, **how)
    parser.set_defaults(**dict.fromkeys(FURTHER) | DEFAULTS | defaults)
    args = parser.parse_args()
    if args.table is None or args.table.is_dir():
        parser.set_defaults(**_example_options(example(args.table), args.formula))
        args = parser.parse_args()
    if lacking := [_flag(name) for name in ("formula", *needs, "out") if not getattr(args, name)]:
        parser.error(f"this table needs {', '.join(lacking)}")
    _read(args)
    args.columns = columns = rs.variables(args.formula, args.data, cluster=args.cluster)
    if columns.cluster != args.cluster:
        args.cluster = columns.cluster
        print(f"The column {args.cluster!r} repeats, so it is taken as the patient id.")
    _check_formula(args, columns, outcome)
    _read_labels(args, columns)
    _check_together(args, columns, outcome)
    _gather(args)
    print(f"The report goes to {args.out}.")
    return args


def _example_options(known, formula):
    if formula is None or _sides(formula)[0] == _sides(known["formula"])[0]:
        return known
    unsuited = OF_THE_OUTCOME if formula.lstrip().startswith("Surv") else (*OF_THE_OUTCOME, "times")
    return {name: value for name, value in known.items() if name not in unsuited}


def _read(args):
    try:
        call = ast.parse(f"read({args.read or ''})", mode="eval").body
        how = {each.arg: ast.literal_eval(each.value) for each in call.keywords}
    except (SyntaxError, ValueError):
        raise rs.OptionError(f"--read takes {COMMON['read'][0]}.") from None
    if args.data is None:
        args.data = rs.read(args.table, **how)
    for name in TABLES:
        if isinstance(path := getattr(args, name), str):
            setattr(args, name, rs.read(path, **how))
    for name in COLUMNS:
        _require(args.data, getattr(args, name), _flag(name))
    for name in ("nodule_type", "diameter") if args.guidelines else ():
        _require(args.data, name, "The guidelines' input")
    if args.labels:
        args.data.attrs["labels"] = args.data.attrs.get("labels", {}) | _labels(args)
    if args.size and not pd.api.types.is_numeric_dtype(args.data[args.size]):
        raise rs.OptionError(f"--size takes a column of numbers, and {args.size!r} is not one.")


def _labels(args):
    table = rs.read(args.labels).rename(columns=str.lower)
    for heading in ("column", "label"):
        _require(table, heading, "In --labels, the heading")
    labels = {}
    for column, label, unit in table.reindex(columns=["column", "label", "unit"]).to_numpy():
        _require(args.data, column, "In --labels,")
        label = column if pd.isna(label) else str(label)
        labels[column] = label if pd.isna(unit) else (label, str(unit))
    return labels


def _check_formula(args, columns, outcome):
    args.outcome, args.features = _sides(args.formula)
    if not columns.features:
        raise rs.OptionError(
            f"--formula {args.formula!r} has no features to choose among. "
            "Write them as radiomics(), or as in cols('ct_*', 'volume')."
        )
    n_levels = args.data[columns.outcome].nunique()
    if outcome == "binary" and (columns.time or n_levels != 2):
        found = "is a censored time" if columns.time else f"has {n_levels} distinct values"
        raise rs.OptionError(
            f"This design needs an outcome with two values, and {args.outcome} {found}. "
            "signature.py also takes classes and Surv() outcomes."
        )
    if outcome == "censored" and not columns.time:
        raise rs.OptionError(
            f"This design needs a time to the event, as in Surv(months, {args.outcome}). "
            "signature.py also takes an outcome without one."
        )


def _read_labels(args, columns):
    """A label is typed as text, and may stand for a number in the table."""
    of_column = {"competing": columns.outcome, "order": columns.outcome}
    for name, column in (of_column | {"development": args.cohort, "visits": args.visit}).items():
        if column and (typed := getattr(args, name)):
            setattr(args, name, [_level(args.data[column], each, name) for each in typed])
    if args.order and {*args.order} == {*args.data[columns.outcome].dropna()}:
        # Tables then list the classes from the lowest.
        args.data[columns.outcome] = pd.Categorical(args.data[columns.outcome], args.order)
    if args.event is not None:
        args.event = _level(args.data[columns.outcome], args.event, "event")


def _check_together(args, columns, outcome):
    if (args.cohort is None) != (args.development is None):
        raise rs.OptionError("--cohort and --development go together.")
    if args.competing and not columns.time:
        raise rs.OptionError("--competing needs an outcome such as Surv(months, status).")
    if args.order and (columns.time or args.event is not None):
        raise rs.OptionError("--order is for a column of classes, with no --event and no Surv().")
    if outcome == "censored" and len(set(args.times)) < 2:
        raise rs.OptionError("--times needs an early and a late horizon, such as 3 12.")
    if args.visits and len(args.visits) not in (2, 3):
        raise rs.OptionError("--visits takes two visits, or three.")
    if not args.cluster and (args.retest is not None or args.scans is not None):
        raise rs.OptionError("A second table is joined on the patient ids. Name them in --cluster.")


def _gather(args):
    size = args.size and (args.size if args.size.isidentifier() else f"`{args.size}`")
    read = rs.variables(f"~ {args.clinical or 1}", args.data, cluster=args.cluster).named
    terms = [None if args.size in read else size, args.clinical, args.semantic]
    args.baseline = f"{args.outcome} ~ {' + '.join(filter(None, terms)) or 1}"
    rs.variables(args.baseline, args.data, cluster=args.cluster)  # refuses a misspelt term early
    args.signs = rs.variables(f"~ {args.semantic or 1}", args.data, cluster=args.cluster).named
    args.ids = [name for name in (args.cluster, args.lesion) if name]
    args.repeated = {"retest": args.retest, "first": args.retest_first, "on": args.ids}
    args.pairing = {"id": args.ids, "visit": args.visit, "change": args.change}
    args.pairing["features"] = args.columns.features
    roles = {name: getattr(args, name) for name in ("cluster", "event", "competing", "order")}
    args.roles = {name: value for name, value in roles.items() if value is not None}
    args.division = {"by": args.cohort, "train": args.development, "cluster": args.cluster}
    args.division |= {"test": 0.33, "stratify": args.columns.outcome}
    words = {"event": args.event_name, "row": args.row_name, "time": args.time_unit}
    words = {key: word for key, word in words.items() if word}
    args.wording = {"words": words, "labels": args.data.attrs.get("labels"), "size": args.size}
    if args.cohort:
        levels = " or ".join(map(_text, args.development))
        args.credit += (
            f" The models were developed in the patients whose {args.cohort} was {levels}."
        )
    args.about = [args.credit, *args.flows]
    args.files = [args.out / f"results{suffix}" for suffix in SUFFIXES]


def _sides(formula):
    outcome, _, features = (side.strip() for side in formula.partition("~"))
    if not (outcome and features):
        raise rs.OptionError(f"--formula takes {COMMON['formula'][0]}.")
    return outcome, features


def _require(data, column, what):
    if column is not None and column not in data:
        alike = difflib.get_close_matches(column, map(str, data.columns), n=1)
        hint = f"Did you mean {alike[0]!r}?" if alike else f"It starts with {list(data)[:8]}."
        raise rs.OptionError(f"{what} {column!r} is not a column of the table. {hint}")


def _level(column: pd.Series, typed, option):
    levels = {_text(level): level for level in column.dropna().drop_duplicates().tolist()}
    if _text(typed) not in levels:
        some = ", ".join(sorted(levels)[:12])
        raise rs.OptionError(f"{_flag(option)} {typed} is not in {column.name}, which has: {some}")
    return levels[_text(typed)]


def _text(level):
    return str(level).removesuffix(".0")


def _flag(name):
    return "--" + name.replace("_", "-")


def _explain(offered, kind, error, traceback):
    """Bad input ends with its message, and no traceback."""
    if not isinstance(error, rs.RadstatsError | OSError):
        sys.__excepthook__(kind, error, traceback)
        return
    print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
    for name in dict.fromkeys(re.findall(r"\b(\w+)=", str(error))):
        if (option := KEYWORDS.get(name, name)) in offered:
            print(f"Here, {name}= is {_flag(option)}.", file=sys.stderr)
        else:
            print(f"This script has no option for {name}=.", file=sys.stderr)
    if "rs.read(" in str(error):
        print("Here, the options of rs.read go in --read.", file=sys.stderr)
