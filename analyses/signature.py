"""The Rad-score study: clinical, radiomic and combined models, developed and then tested.

    python analyses/signature.py table.csv --formula "Surv(months, died) ~ radiomics()" \\
        --times 24 --clinical "age + stage" --cohort centre --development A --out my-report

The outcome is binary, a censored time, or classes (ordered by --order). Without --cohort, all
rows develop. Given the folder of the NSCLC-Radiogenomics files, it writes reports/signature.
"""

import examples
import options

import radstats as rs

DESIGN = """A model of clinical variables, a model of a radiomic signature and a model of both were
developed on the same patients. The last two were compared with the first."""

takes = "cohort development times time_unit competing order size n_resamples"
args = options.parse(__doc__, examples.signature, "any", "clinical", takes, n_resamples=100)
clinical = f"{args.outcome} ~ {args.clinical}"
columns = rs.variables(clinical, args.data, cluster=args.cluster)

development, external = args.data, {}
if args.cohort:
    development, others = rs.split(args.data, **args.division)
    external = {str(name): rows for name, rows in others.groupby(args.cohort, observed=True)}

if columns.time:
    Model = rs.Cox
elif args.order:
    Model = rs.Ordinal
elif args.event is None and args.data[columns.outcome].nunique() > 2:
    Model = rs.Multinomial
else:
    Model = rs.Logistic

# Gaps in the clinical terms are multiply imputed, so that their ratios have intervals.
has_gaps = args.data[columns.named].isna().any(axis=None)
impute = rs.Impute(method="multiple") if has_gaps else rs.Impute()
combined = f"{clinical} + {args.features}"
models = {
    "Clinical": Model(clinical, steps=[impute], **args.roles),
    "Radiomic": Model(args.formula, steps=[rs.Impute(), rs.Signature()], **args.roles),
    "Combined": Model(combined, steps=[impute, rs.Signature()], **args.roles),
}
study = rs.study(
    models, development, external=external, times=args.times, n_resamples=args.n_resamples
)
print(study)

cohorts = rs.table_one(clinical, {"Development": development} | external, cluster=args.cluster)
title = "Does a radiomic signature add to clinical variables?"
report = rs.Report(title=title, checklists=["CLEAR", "METRICS"], **args.wording)
report.add("# Design", DESIGN, *args.about, "# Results", cohorts, study)
report.save(*args.files)
