"""External validation with and without ComBat, after Garau et al. (2020).

    python analyses/external_validation.py table.csv --formula "cancer ~ radiomics()" \\
        --cohort centre --development A --size diameter --clinical "age + sex" --out my-report

The outcome is binary. With no table it analyses the LIDC-IDRI nodules, by vendor.
"""

import examples
import options

import radstats as rs

DESIGN = """The design follows Garau et al. (2020). An artificial neural network (ANN) and a support
vector machine (SVM-LASSO) were developed in one cohort and validated in another, in three
scenarios. In A, the features were used as measured. In B, the same models were applied to
harmonised features. In C, the models were also developed on harmonised features. ComBat (Johnson
et al. 2007) was fitted to all cohorts together, without outcomes. It saw the validation features,
so only A is a strict external validation; results are those of A unless stated."""

needs, takes = "cohort development", "clinical size n_resamples"
args = options.parse(__doc__, examples.external_validation, "binary", needs, takes, n_resamples=20)
dev, ext = rs.split(args.data, **args.division)

recipe = {"cutoffs": rs.Youden(), **args.roles}
rivals = {}
if args.size:
    rivals["Size"] = rs.Logistic(f"{args.outcome} ~ log(`{args.size}`)", **recipe)
if args.clinical:
    rivals["Clinical"] = rs.Logistic(f"{args.outcome} ~ {args.clinical}", **recipe)
radiomic = {
    "ANN": rs.relieff_ann(args.formula, **recipe),
    "SVM-LASSO": rs.svm_lasso(args.formula, **recipe),
}
study = rs.study(rivals | radiomic, dev, external={"Validation": ext}, n_resamples=args.n_resamples)

# Each scenario is a fit, and the version of the validation cohort that it is applied to.
harmonised = rs.combat(args.data, args.cohort, features=args.columns.features, cluster=args.cluster)
in_dev, in_ext = study.rows_used.values()
dev_combat, ext_combat = rs.split(harmonised, **args.division)
dev_combat, ext_combat, ext_measured = dev_combat[in_dev], ext_combat[in_ext], ext[in_ext]
y, ids = ext_measured[args.columns.outcome], ext_measured.get(args.cluster)
truth = {"y": y, "event": args.event, "cluster": ids}
results = {}
for name, model in radiomic.items():
    fit, refit = study.fits[name], model.fit(dev_combat)
    scenarios = {
        "Scenario A": (fit, ext_measured),
        "Scenario B": (fit, ext_combat),
        "Scenario C": (refit, ext_combat),
    }
    risks = {key: own.predict(rows) for key, (own, rows) in scenarios.items()}
    calls = {key: own.classify(rows) for key, (own, rows) in scenarios.items()}
    results[name] = [rs.delong(a=risks, **truth), rs.mcnemar(a=calls, **truth)]

cohorts = rs.table_one(args.baseline, {"Development": dev, "Validation": ext}, cluster=args.cluster)
which = "without ComBat (A), with it in validation (B), and with it in development too (C)"
combat = rs.tabulate(results, "gains", caption=f"Performance in the validation cohort {which}")
rates = rs.tabulate(results, "rates", caption=f"Rates in the validation cohort {which}")
title = "External validation of two radiomic models"
report = rs.Report(title=title, checklists="TRIPOD+AI", **args.wording)
report.add("# Design", DESIGN, *args.about, "# Results", cohorts, study, combat)
report.add(rates, to="supplement")
report.save(*args.files)
