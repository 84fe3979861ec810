"""The command line that the analyses share, and the reading, splitting and saving behind it."""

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
MEASURES = ["auc", "sensitivity", "specificity", "accuracy"]
GAINS = ["auc_difference", "accuracy_difference"]
# Its votes serve as risks, as in the papers, which spares five more forests for each fit.
VOTING_FOREST = partial(rs.Classifier, learner="random_forest", calibrate=False)

SEVERAL = {"nargs": "+"}
COMMON = {
    "formula": ("the outcome and the features, such as 'cancer ~ radiomics()'", {}),
    "event": ("the outcome's label for an event, unless it is 1", {}),
    "cluster": ("the column of patient ids", {}),
    "event_name": ("what the text calls the event, such as death", {}),
    "row_name": ("what the text calls a row, such as nodule", {}),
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
    "guidelines": ("to compare with", {"nargs": "+", "choices": ["Lung-RADS", "Fleischner"]}),
    "wide": ("search more selectors and learners, which takes minutes", {"action": "store_true"}),
    "n_trees": ("in each forest", {"type": int}),
    "n_resamples": ("refits of each model in cross-validation", {"type": int}),
}
COLUMNS = ("cluster", "size", "cohort", "by", "visit", "lesion")
TABLES = ("scans", "retest", "retest_first")
THREE_VISITS = """

Development used the change from {0} to {1}. In the test cohort, diagnosis used the
change from {1} to {2}, and risk prediction that from {0} to {1}."""
# An example's values of these would be wrong for another outcome.
OF_THE_OUTCOME = ("event", "event_name", "out")


class Options(argparse.Namespace):
    """The options, with ``data``, the formula's ``outcome`` and ``features``, and the ``roles``."""

    def block(self, model):
        """The names of the features. This also checks, early, that the table suits the model."""
        names = list(model.resolve(self.data).layout.block)
        if not names:
            raise rs.OptionError(
                f"--formula {self.formula!r} has no features to choose among. "
                "Write them as radiomics(), or as in cols('ct_*', 'volume')."
            )
        return names

    def table_one(self, cohorts, *terms):
        """The outcome and the columns behind some terms, in each of the named cohorts."""
        names = [name for each in terms if each for name in self.named(each)]
        described = " + ".join(f"`{name}`" for name in dict.fromkeys([*names, self.status]))
        rows = pd.concat([own.assign(Set=name) for name, own in cohorts.items()], ignore_index=True)
        rows["Set"] = pd.Categorical(rows["Set"], list(cohorts))
        rows.attrs = self.data.attrs | {"labels": self.labels | {"Set": "Cohort"}}
        groups = "Set" if len(cohorts) > 1 else ""
        is_each_a_patient = self.cluster and rows[self.cluster].is_unique
        cluster = False if is_each_a_patient else self.cluster
        return rs.table_one(f"{groups} ~ {described}", rows, cluster=cluster)

    def named(self, terms):
        """The columns behind terms such as ``log(volume) + sex``."""
        if terms in self.data:
            return [terms]
        found = {name: _position(name, terms) for name in self.data}
        return sorted((name for name in found if found[name] is not None), key=found.get)

    def imputation(self):
        """Gaps in the clinical terms are multiply imputed, so that their ratios have intervals."""
        has_gaps = self.data[self.named(self.clinical)].isna().any(axis=None)
        return rs.Impute(method="multiple") if has_gaps else rs.Impute()

    def cohorts(self):
        """The development rows, and the other cohorts by name."""
        if self.cohort is None:
            return self.data, {}
        here = self.data[self.cohort].isin(self.development)
        others = self.data[~here].groupby(self.cohort, observed=True)
        return self.data[here], {_text(name): rows for name, rows in others}

    def development_and_test(self):
        """Without ``--cohort``, a third of the patients are drawn at random for the test."""
        development, others = self.cohorts()
        if others:
            return development, self.data.drop(development.index)
        if self.cohort:
            raise rs.OptionError("--development names every cohort. Leave one out, for the test.")
        return rs.split(self.data, cluster=self.cluster, test=0.33, stratify=self.status)

    def pairs_of_visits(self):
        """By cohort, the scans and the two visits whose change counts. Development is first."""
        development, others = self.cohorts()
        test, (first, last) = self.data.drop(development.index), (self.visits[:2], self.visits[1:])
        if len(self.visits) == 2:
            return {"Development": (development, first)} | {n: (others[n], first) for n in others}
        if len(self.visits) != 3 or not others:
            raise rs.OptionError("--visits takes two visits, or three if there is a test --cohort.")
        tests = {"Diagnosis": (test, last), "Risk prediction": (test, first)}
        self.credit += THREE_VISITS.format(*self.visits)
        return {"Development": (development, first)} | tests

    def report(self, title, design, **more):
        """A report that opens with its design. What is added next goes under Results."""
        words = {"event": self.event_name, "row": self.row_name, "time": self.time_unit}
        words = {key: word for key, word in words.items() if word}
        report = rs.Report(title=title, labels=self.labels, words=words, size=self.size, **more)
        if self.cohort:
            levels = " and ".join(map(_text, self.development))
            design += f" The models were developed on {self.cohort} {levels}."
        return report.add("# Design", design, self.credit, "# Results")

    def save(self, report):
        report.save(*(self.out / f"results{suffix}" for suffix in SUFFIXES))
        print(f"Written to {self.out}")


def parse(description, example, needs, takes, **defaults):
    """Read the command line and its table. ``example`` gives the data and options for none.

    ``needs`` and ``takes`` name the required and the optional options, besides the common ones.
    """
    sys.excepthook = _explain
    warnings.formatwarning = lambda message, *_: f"Warning: {message}\n"
    needs, takes = needs.split(), takes.split()
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", nargs="?", type=Path, help="any file that rs.read opens")
    for name in dict.fromkeys([*COMMON, *needs, *takes]):
        text, how = (COMMON | FURTHER)[name]
        parser.add_argument(_flag(name), help=text, **how)
    parser.set_defaults(**dict.fromkeys(FURTHER) | {"credit": "", "data": None} | defaults)
    args = parser.parse_args(namespace=Options())
    if args.table is None or args.table.is_dir():
        known = example(args.table)
        if args.formula and _sides(args.formula)[0] != _sides(known["formula"])[0]:
            known = {name: known[name] for name in known if name not in OF_THE_OUTCOME}
            if not args.formula.lstrip().startswith("Surv"):
                known.pop("times", None)
        parser.set_defaults(**known)
        args = parser.parse_args(namespace=Options())
    if lacking := [_flag(name) for name in ("formula", *needs, "out") if not getattr(args, name)]:
        parser.error(f"this table needs {', '.join(lacking)}")
    if (args.cohort is None) != (args.development is None):
        parser.error("--cohort and --development go together")
    _read(args)
    _interpret(args)
    return args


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


def _interpret(args):
    """A label is typed as text, and may stand for a number in the table."""
    args.outcome, args.features = _sides(args.formula)
    args.is_timed = args.outcome.startswith("Surv(")
    status = args.outcome.removesuffix(")").rpartition(",")[2] if args.is_timed else args.outcome
    args.status = status.strip(" `")
    _require(args.data, args.status, "The outcome")
    for name, column in [
        ("competing", args.status),
        ("order", args.status),
        ("development", args.cohort),
        ("visits", args.visit),
    ]:
        if typed := getattr(args, name):
            setattr(args, name, [_level(args.data[column], each, name) for each in typed])
    if args.event is not None:
        args.event = _level(args.data[args.status], args.event, "event")
    if args.cohort and args.data[args.cohort].isna().any():
        raise rs.DataError(f"--cohort {args.cohort} is empty in some rows. Fill in or drop them.")
    if args.competing and not args.is_timed:
        raise rs.OptionError("--competing needs an outcome such as Surv(months, status).")
    if args.order and (args.is_timed or args.event is not None):
        raise rs.OptionError("--order is for a column of classes, with no --event and no Surv().")
    args.ids = [name for name in (args.cluster, args.lesion) if name]
    if not args.ids and (args.retest is not None or args.scans is not None):
        raise rs.OptionError("A second table is joined on the patient ids. Name them in --cluster.")
    args.labels = args.data.attrs.get("labels", {})
    roles = {name: getattr(args, name) for name in ("cluster", "event", "competing", "order")}
    args.roles = {name: value for name, value in roles.items() if value is not None}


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


def _position(column, terms):
    found = re.search(rf"`{re.escape(str(column))}`", terms)
    bare = re.sub(r"`.*?`", lambda quoted: " " * len(quoted[0]), terms)
    found = found or re.search(rf"(?<![\w.]){re.escape(str(column))}(?![\w.(])", bare)
    return found.start() if found else None


def _text(level):
    return str(level).removesuffix(".0")


def _flag(name):
    return "--" + name.replace("_", "-")


def _explain(kind, error, traceback):
    """Bad input ends with its message, and no traceback."""
    if not isinstance(error, rs.RadstatsError | OSError):
        sys.__excepthook__(kind, error, traceback)
        return
    print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
    for name in dict.fromkeys(re.findall(r"\b(\w+)=", str(error))):
        if name in COMMON | FURTHER:
            print(f"Here, {name}= is {_flag(name)}.", file=sys.stderr)
    if "rs.read(" in str(error):
        print("Here, the options of rs.read go in --read.", file=sys.stderr)
