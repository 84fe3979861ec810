"""A follow-up schedule from a survival forest, after Wang et al. (2021).

    python analyses/followup_schedule.py table.csv --formula "Surv(months, cancer) ~ radiomics()" \\
        --times 3 12 --time-unit months --cluster patient --size diameter --out my-report

The first time sets the low cutoff and the last the high one. Without --cohort, a random third of
the patients is the test set. With no table the cohort is simulated; a folder is read as
NSCLC-Radiogenomics.
"""

import examples
import options

import radstats as rs

DESIGN = """The design follows Wang et al. (2021). The Radiomic model, a survival forest of filtered
features, divided patients into three risk groups: for annual screening, a scan at 3 months, or
work-up. It was learnt in the development cohort, with its cutoffs, and then frozen and tested."""

needs = "times time_unit size"
takes = "cohort development semantic clinical retest scans top guidelines n_trees n_resamples"
args = options.parse(__doc__, examples.followup_schedule, "censored", needs, takes, n_resamples=20)
early, late = min(args.times), max(args.times)
dev, test = rs.split(args.data, **args.division)

predictive = rs.KeepPredictive(top=args.top, times=args.times)
filters = [predictive]
if args.retest is not None:
    filters.append(rs.KeepReliable(**args.repeated, threshold=0.8))
if args.signs:
    filters.append(rs.KeepAssociated(args.signs))
filters += [rs.DropCorrelated(0.8, score=predictive), rs.DropCollinear(10)]
forest = {"steps": filters, "min_leaf": 15, "n_trees": args.n_trees or 200, **args.roles}
cutoffs = [rs.Sensitivity(0.95, time=early), rs.Specificity(0.95, time=late)]
radiomic = rs.SurvivalForest(args.formula, cutoffs=cutoffs, **forest)
combined = rs.SurvivalForest(f"{args.baseline} + {args.features}", **forest)
fit = radiomic.fit(dev)

# The models are cross-validated in one cohort, and their frozen fits are tested in the other.
models = {"Combined": combined, "Radiomic": radiomic, "Size": args.size}
fits = {"Combined": combined.fit(dev), "Radiomic": fit, "Size": args.size}
internal = rs.compare(models, dev, times=args.times, n_resamples=args.n_resamples)
tested = rs.compare(fits, test, times=args.times)
results = {"the development cohort": internal, "the test cohort": tested}
evaluation = rs.evaluate(fit, test, times=args.times)
counts = evaluation.get("auc", time=early)
power = rs.auc_power(0.7, cases=int(counts.cases), controls=int(counts.controls))

schedule = rs.Schedule(fit, low="annual", middle="3 months", high="work-up")
published = {"Lung-RADS": rs.lung_rads(), "Fleischner": rs.fleischner()}
protocols = {"Radiomic": schedule} | {name: published[name] for name in args.guidelines}
benchmark = rs.benchmark(protocols, test, unit=args.time_unit, times=[early, late])

cohorts = rs.table_one(args.baseline, {"Development": dev, "Test": test}, cluster=args.cluster)
report = rs.Report(title="A radiomic follow-up schedule", **args.wording)
report.add("# Design", DESIGN, *args.about, "# Results", cohorts, fit)
if args.signs and fit.selected and dev[args.signs[0]].nunique() <= 10:
    kept = " + ".join(f"`{name}`" for name in fit.selected)
    by_sign = rs.table_one(f"`{args.signs[0]}` ~ {kept}", dev, cluster=args.cluster)
    report.add(by_sign, only=["distributions", "characteristics"], to="supplement")
measures = ["c_index", "c_index_difference", "auc"]
report.add(rs.tabulate(results, measures, caption="Discrimination of each model"))
report.add(rs.risk_groups(fit, test), benchmark).add(tested, only="auc", to="supplement")
report.add(evaluation, only=["performance", "classification"], to="supplement")
report.add(schedule.table(), power, to="supplement")
if fit.selected:
    report.add(fit.importance(), to="supplement")
else:
    print("No feature passed the filters. --top keeps the best few, however weak they are.")
if fit.selected and args.scans is not None:
    growth = rs.time_sensitivity(args.scans, id=args.ids, days="days", features=fit.selected)
    report.add(growth, to="supplement")
report.save(*args.files)
