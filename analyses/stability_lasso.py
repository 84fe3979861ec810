"""Stability selection with an optimism-corrected AUC, after Peikert et al. (2018).

    python analyses/stability_lasso.py features.csv --formula "cancer ~ radiomics()" \\
        --cluster patient --clinical "age + sex" --by centre --out my-report

The outcome is binary. With no table it analyses the LIDC-IDRI nodules.
"""

import examples
import options

import radstats as rs

DESIGN = """The design follows Peikert et al. (2018). Each feature was first examined alone. Those
that the LASSO chose consistently then entered a logistic model, whose performance was corrected
for optimism."""

takes = "clinical by size n_resamples"
args = options.parse(__doc__, examples.stability_lasso, "binary", "", takes, n_resamples=50)
report = rs.Report(title="A stability-selected radiomic model", **args.wording)
report.add("# Design", DESIGN, *args.about, "# Results")

if described := rs.variables(args.baseline, args.data, cluster=args.cluster).named:
    terms = " + ".join(f"`{name}`" for name in described)
    report.add(rs.table_one(f"{args.outcome} ~ {terms}", args.data, **args.roles))

recipe = {"steps": [rs.StabilityLasso()], "cutoffs": rs.Youden(), **args.roles}
model = rs.Logistic(args.formula, **recipe)
validation = rs.validate(
    model,
    args.data,
    method=["cv", "harrell", "632+"],
    by=args.by,
    drop_each=True,
    n_resamples=args.n_resamples,
)
print(validation.table())
report.add(validation.fit, validation)

features = rs.screen(args.formula, args.data, adjust="bonferroni", **args.roles)
report.add(features, to="supplement")

if args.clinical:
    combined = rs.Logistic(f"{args.formula} + {args.clinical}", **recipe)
    models = {"Combined": combined, "Radiomic": model}
    report.add(rs.compare(models, args.data, n_resamples=args.n_resamples), only="comparison")
report.save(*args.files)
