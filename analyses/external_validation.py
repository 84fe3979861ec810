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
args = options.parse(__doc__, examples.external_validation, needs, takes, n_resamples=20)
dev, ext = args.development_and_test()
roles = args.roles | {"cutoffs": rs.Youden()}
recipes = {"ANN": rs.relieff_ann, "SVM-LASSO": rs.svm_lasso}
radiomic = {name: recipe(args.formula, **roles) for name, recipe in recipes.items()}
args.block(radiomic["ANN"])
rivals = {"Size": args.size and f"log(`{args.size}`)", "Clinical": args.clinical}
rivals = {name: terms for name, terms in rivals.items() if terms}
models = {name: rs.Logistic(f"{args.outcome} ~ {own}", **roles) for name, own in rivals.items()}
harmonised = rs.combat(args.data, batch=args.cohort, features=args.features, cluster=args.cluster)
study = rs.study(models | radiomic, dev, external={"Validation": ext}, n_resamples=args.n_resamples)

fits = {name: study.fits[name] for name in radiomic}
refits = {name: model.fit(harmonised.loc[dev.index]) for name, model in radiomic.items()}
ext_combat = harmonised.loc[ext.index]
scenarios = {"A": (study.fits, ext), "B": (fits, ext_combat), "C": (refits, ext_combat)}
results = {f"Scenario {key}": rs.compare(*scenario) for key, scenario in scenarios.items()}
truth = {"y": ext[args.status], "event": args.event, "cluster": ext.get(args.cluster)}
changes = {}
for name in radiomic:
    risks = {key: own[name].predict(rows) for key, (own, rows) in scenarios.items()}
    calls = {key: own[name].classify(rows) for key, (own, rows) in scenarios.items()}
    changes[name] = [rs.delong(a=risks, **truth), rs.mcnemar(a=calls, **truth)]

report = args.report("External validation of two radiomic models", DESIGN, checklists="TRIPOD+AI")
report.add(args.table_one({"Development": dev, "Validation": ext}, *rivals.values()), study)
for name in radiomic:
    a, b, c = (report.quote(own.get("auc", model=name)) for own in results.values())
    report.add(f"The {name} model's AUC was {a} in scenario A, {b} in B and {c} in C.")
report.add("Table 3 gives the performance in each scenario, and Table 4 the effect of ComBat.")
report.add(rs.tabulate(results, options.MEASURES, caption="Performance in each scenario"))
within = rs.tabulate(changes, options.GAINS, caption="Differences between the scenarios")
report.add(within, summarises=[each for both in changes.values() for each in both])
between = rs.tabulate(results, options.GAINS, caption="Differences between the models")
report.add(between).move(between, "model: SVM-LASSO", to="supplement")
args.save(report)
