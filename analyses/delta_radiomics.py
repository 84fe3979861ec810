"""Do changes between visits add to the features of one visit? After Alahmari et al. (2018).

    python analyses/delta_radiomics.py scans.csv --formula "cancer ~ radiomics()" --cluster id \\
        --visit visit --visits T0 T1 --cohort centre --development A --out my-report

The table has a row for each scan, and a binary outcome. Without --cohort the searches are
cross-validated. With no table it analyses a simulated cohort; a folder is read as I-SPY 2.
"""

import examples
import options

import radstats as rs

DESIGN = """The design follows Alahmari et al. (2018). A conventional model had the features of one
visit, and a delta model also had their changes since an earlier visit. Each was the winner of a
search among selectors and learners, in which no held-out patient took part."""

needs = "cluster visit visits"
takes = "lesion change cohort development retest retest_first clinical size wide n_resamples"
args = options.parse(__doc__, examples.delta_radiomics, needs, takes, n_resamples=20)
names = args.block(rs.Logistic(args.formula, **args.roles))
cohorts, flows = {}, {}
for name, (scans, between) in args.pairs_of_visits().items():
    flows[name] = rs.Flow(scans, cluster=args.cluster)
    how = {"id": args.ids, "visit": args.visit, "change": args.change or "absolute"}
    cohorts[name] = rs.delta(scans, between=between, features=names, flow=flows[name], **how)
train, *_ = cohorts.values()
tests = dict(list(cohorts.items())[1:])

selectors = {"No selector": None, "ReliefF 10": rs.ReliefF(top=10), "mRMR 10": rs.MRMR(top=10)}
learners = ["naive_bayes", "decision_tree", "linear_svm"]
if args.wide:
    selectors["Symmetric uncertainty 10"] = rs.SymmetricUncertainty(top=10)
    learners.append(options.VOTING_FOREST)


def search(sign, *steps):
    formula = f"{args.formula} {sign} cols('*_delta_*')"
    candidates = rs.cross_models(formula, selectors=selectors, learners=learners, **args.roles)
    model = rs.BestOf(candidates, statistic="auc", steps=steps, cutoffs=0.5)
    return model.fit(train) if tests else model


pairs = [{"Delta": search("+"), "Conventional": search("-")}]
if args.retest is not None:
    stable = rs.KeepReliable(
        args.retest, first=args.retest_first, on=args.ids, method="ccc", threshold=0.9
    )
    pairs.append({"Stable delta": search("+", stable), "Stable conventional": search("-", stable)})
results = {name: [rs.compare(pair, rows) for pair in pairs] for name, rows in tests.items()}
if not tests:
    results["Cross-validation"] = [
        rs.compare(p, train, n_resamples=args.n_resamples) for p in pairs
    ]

report = args.report("Do changes between visits add to radiomic features?", DESIGN)
# Diagnosis and risk prediction share their patients, who are described once.
described = {name: rows for name, rows in cohorts.items() if name != "Diagnosis"}
report.add(args.table_one(described, args.size, args.clinical))
report.add("Table 2 gives each model's performance, and Table 3 the gains from the changes.")
performance = rs.tabulate(results, options.MEASURES, caption="Performance of each model")
report.add(performance, summarises=[own[-1] for own in results.values()])
report.add(rs.tabulate(results, options.GAINS, caption="Gains from adding the changes"))
for name, own in results.items():
    report.add(f"## {name}").add(own[0], only=["comparison", "curves"])
further = [rs.Table.stack({n: f.table() for n, f in flows.items()}, caption="Exclusions")]
if tests:
    fits = {name: fit for pair in pairs for name, fit in pair.items()}
    tried = {name: fit.table("candidates") for name, fit in fits.items()}
    further.append(rs.Table.stack(tried, caption="Candidates of each search"))
    further.append(rs.evaluate_candidates(fits["Delta"], next(iter(tests.values()))))
args.save(report.add(*further).move("comparison", *further, to="supplement"))
