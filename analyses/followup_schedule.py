"""A follow-up schedule from a survival forest, after J Transl Med 2021;19:191.

    python analyses/followup_schedule.py table.csv --formula "Surv(months, cancer) ~ radiomics()" \\
        --times 3 12 --time-unit months --cluster patient --size diameter --out my-report

The first time sets the low cutoff and the last the high one. Without --cohort, a random third of
the patients is the test set. With no table the cohort is simulated; a folder is read as
NSCLC-Radiogenomics.
"""

import examples
import options

import radstats as rs

DESIGN = """The design follows a published study (J Transl Med 2021;19:191). A survival forest of
filtered features divided patients into three risk groups, for annual screening, a scan at 3 months,
or work-up. The forest and its cutoffs were learnt in the development cohort, then frozen."""

takes = "cohort development size semantic clinical retest scans top guidelines n_trees n_resamples"
args = options.parse(
    __doc__, examples.followup_schedule, "times time_unit", takes, n_trees=200, n_resamples=20
)
train, test = args.development_and_test()
early, late = min(args.times), max(args.times)
if early == late:
    raise rs.OptionError("--times needs an early and a late horizon, such as 3 12.")

predictive = rs.KeepPredictive(top=args.top, times=args.times)
funnel = [predictive]
if args.retest is not None:
    funnel.append(rs.KeepReliable(args.retest, on=args.ids, threshold=0.8))
if args.semantic:
    funnel.append(rs.KeepAssociated(args.named(args.semantic)))
funnel += [rs.DropCorrelated(0.8, score=predictive), rs.DropCollinear(10)]
forest = {"steps": funnel, "min_leaf": 15, "n_trees": args.n_trees, **args.roles}
cutoffs = [rs.Sensitivity(0.95, time=early), rs.Specificity(0.95, time=late)]
model = rs.SurvivalForest(args.formula, cutoffs=cutoffs, **forest)
args.block(model)
validation = rs.validate(model, train, times=args.times, n_resamples=args.n_resamples)
fit = validation.fit
schedule = rs.Schedule(fit, low="annual", middle="3 months", high="work-up")
published = {"Lung-RADS": rs.lung_rads(), "Fleischner": rs.fleischner()}
protocols = {"Radiomic": schedule} | {name: published[name] for name in args.guidelines or []}
benchmark = rs.benchmark(protocols, test, unit=args.time_unit, times=[early, late])

report = args.report("A radiomic follow-up schedule", DESIGN)
cohorts = {"Development": train, "Test": test}
report.add(args.table_one(cohorts, args.size, args.clinical, args.semantic))
report.add(fit).add(validation, only="performance").move(fit, validation, to="supplement")
if args.size:
    report.add(rs.compare({"Radiomic": fit, "Size": args.size}, test, times=args.times))
    report.move("auc", to="main")
report.add(rs.risk_groups(fit, test), benchmark).move("rates", "time_to_diagnosis", to="main")
counts = rs.evaluate(fit, test, times=early).get("auc", time=early)
power = rs.auc_power(0.7, cases=int(counts.cases), controls=int(counts.controls))
further = [schedule.table(), fit.importance(), power]
if args.semantic:
    kept = " + ".join(f"`{name}`" for name in fit.selected)
    further.append(rs.table_one(f"`{args.named(args.semantic)[0]}` ~ {kept}", test))
if args.scans is not None:
    further.append(rs.time_sensitivity(args.scans, id=args.ids, days="days", features=fit.selected))
if more := [terms for terms in (args.semantic, args.clinical) if terms]:
    formulas = {"Full": " + ".join([args.formula, *more])}
    if len(more) == 2:
        formulas["Semantic"] = f"{args.formula} + {args.semantic}"
    formulas["Radiomic"] = args.formula
    models = {name: rs.SurvivalForest(text, **forest) for name, text in formulas.items()}
    added = rs.compare(models, train, times=late, n_resamples=args.n_resamples)
    report.add(added, only="comparison").move(added, to="supplement")
args.save(report.add(*further).move(*further, to="supplement"))
