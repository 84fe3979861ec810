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
args = options.parse(__doc__, examples.signature, "clinical", takes, n_resamples=100)
development, external = args.cohorts()

if args.is_timed:
    Model = rs.Cox
elif args.order:
    Model = rs.Ordinal
elif args.event is None and args.data[args.status].nunique() > 2:
    Model = rs.Multinomial
else:
    Model = rs.Logistic

impute = args.imputation()
steps = [impute, rs.Signature()]
clinical = f"{args.outcome} ~ {args.clinical}"
models = {
    "Clinical": Model(clinical, steps=[impute], **args.roles),
    "Radiomic": Model(args.formula, steps=[rs.Impute(), rs.Signature()], **args.roles),
    "Combined": Model(f"{clinical} + {args.features}", steps=steps, **args.roles),
}
args.block(models["Radiomic"])
study = rs.study(
    models, development, external=external, times=args.times, n_resamples=args.n_resamples
)
print(study)

report = args.report(
    "Does a radiomic signature add to clinical variables?", DESIGN, checklists=["CLEAR", "METRICS"]
)
report.add(args.table_one({"Development": development} | external, args.clinical), study)
args.save(report)
