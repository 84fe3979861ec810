"""The Rad-score study: clinical, radiomic and combined models, developed and then tested.

    python analyses/signature.py table.csv --outcome "Surv(months, died)" --times 24 \\
        --clinical "age + stage" --cohort centre --development A --out my-report

Given the folder of the NSCLC-Radiogenomics files in place of a table, it writes reports/signature.
"""

import argparse
from pathlib import Path

import radstats as rs

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("table", type=Path, help="a CSV, Excel or other file that rs.read opens")
parser.add_argument("--outcome", help="a binary column, or Surv(time, status)")
parser.add_argument("--clinical", help="the terms of the clinical model, joined by +")
parser.add_argument("--features", default="radiomics()", help="or such as cols('ct_*')")
parser.add_argument("--event", help="the outcome's label for an event, unless it is 1")
parser.add_argument("--competing", nargs="+", help="the status's labels for competing events")
parser.add_argument("--cluster", help="the column of patient ids")
parser.add_argument("--cohort", help="the column of centres; without it, all rows develop")
parser.add_argument("--development", nargs="+", help="its levels that develop; the rest test")
parser.add_argument("--times", nargs="+", type=float, help="horizons, for a Surv() outcome")
parser.add_argument("--n-resamples", type=int, default=100)
parser.add_argument("--out", type=Path)
args, credit = parser.parse_args(), ""

if args.table.is_dir():
    labels = rs.read(next(args.table.glob("NSCLC*.csv")), missing="Not collected")
    end = labels["Date of Death"].fillna(labels["Date of Last Known Alive"])
    labels["days"] = (end - labels["CT Date"]).dt.days
    short = {"Patient affiliation": "centre", "Age at Histological Diagnosis": "age"}
    short |= {"Gender": "sex", "Survival Status": "status", "T1_ED_Volumetric_Volume": "volume"}
    features = rs.read(args.table / "Sandy-Captk.csv")
    data = rs.join(features, labels, on={"SubjectID": "Case ID"}, how="left").rename(columns=short)
    parser.set_defaults(outcome="Surv(days, status)", event="Dead", times=[1095])
    parser.set_defaults(clinical="age + sex + log(volume)", features="cols('T1_*')")
    parser.set_defaults(cohort="centre", development=["Stanford"], out=Path("reports/signature"))
    args = parser.parse_args()
    credit = """Data: NSCLC-Radiogenomics (doi:10.7937/K9/TCIA.2017.7hs46erv, CC BY 3.0), with the
    features of Horng et al., Sci Rep 2022. The outcome is death, in days from the CT scan."""
elif not (args.outcome and args.clinical and args.out):
    parser.error("a table needs --outcome, --clinical and --out")
else:
    data = rs.read(args.table)

development, external = data, {}
if args.cohort or args.development:
    if args.cohort not in data or data[args.cohort].isna().any():
        parser.error("--cohort must name a column that gives every row its centre")
    centre = data[args.cohort].astype(str)
    if not args.development or set(args.development) - set(centre):
        parser.error(f"--development takes some of: {', '.join(centre.unique())}")
    here = centre.isin(args.development)
    development, external = data[here], dict(list(data[~here].groupby(centre[~here])))

is_timed = args.outcome.startswith("Surv(")
status = args.outcome.removesuffix(")").rpartition(",")[2] if is_timed else args.outcome
levels = {str(level).removesuffix(".0"): level for level in data.get(status.strip(" `"), [])}
kind, signature = rs.Cox if is_timed else rs.Logistic, [rs.Impute(), rs.Signature()]
roles = {"cluster": args.cluster, "event": levels.get(args.event, args.event)}
if args.competing and not is_timed:
    parser.error("--competing needs a Surv(time, status) outcome")
if args.competing:
    roles["competing"] = [levels.get(label, label) for label in args.competing]
clinical = f"{args.outcome} ~ {args.clinical}"
models = {
    "Clinical": kind(clinical, steps=[rs.Impute()], **roles),
    "Radiomic": kind(f"{args.outcome} ~ {args.features}", steps=signature, **roles),
    "Combined": kind(f"{clinical} + {args.features}", steps=signature, **roles),
}
options = {"times": args.times, "n_resamples": args.n_resamples}
study = rs.study(models, development, external=external, **options)

described = " + ".join(f"`{name}`" for name in study.inputs["Clinical"])
groups = f"`{args.cohort}`" if external else ""
patients = rs.table_one(f"{groups} ~ {described} + {status}", data, cluster=args.cluster)
report = rs.Report(credit, patients, study, title="A radiomic signature", checklists="CLEAR")
report.save(*(args.out / f"results.{suffix}" for suffix in ("docx", "html", "tex", "md")))
print(study, f"Written to {args.out}", sep="\n")
