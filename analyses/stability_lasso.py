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
args = options.parse(__doc__, examples.stability_lasso, "", takes, n_resamples=50)
data, roles = args.data, args.roles

steps = [rs.StabilityLasso()]
model = rs.Logistic(args.formula, steps=steps, cutoffs=rs.Youden(), **roles)
args.block(model)
features = rs.screen(args.formula, data, adjust="bonferroni", **roles)
report = args.report("A stability-selected radiomic model", DESIGN)
if args.clinical:
    described = " + ".join(f"`{name}`" for name in args.named(args.clinical))
    report.add(rs.table_one(f"{args.outcome} ~ {described}", data, **roles))

validation = rs.validate(
    model,
    data,
    method=["cv", "harrell", "632+"],
    by=args.by,
    drop_each=True,
    n_resamples=args.n_resamples,
)
print(validation.table())
report.add(validation.fit).move("Figure S1", to="main")  # its selection frequencies
report.add(validation, features).move(features, to="supplement")

if args.clinical:
    models = {
        "Combined": rs.Logistic(
            f"{args.formula} + {args.clinical}", steps=steps, cutoffs=rs.Youden(), **roles
        ),
        "Radiomic": model,
    }
    report.add(rs.compare(models, data, n_resamples=args.n_resamples), only="comparison")
args.save(report)
