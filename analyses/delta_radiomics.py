"""Do changes between visits add to the features of one visit? After Alahmari et al. (2018).

    python analyses/delta_radiomics.py scans.csv --formula "cancer ~ radiomics()" --cluster id \\
        --visit visit --visits T0 T1 --cohort centre --development A --out my-report

The table has a row for each scan, and a binary outcome. Without --cohort, a random third of the
patients is the test set. With no table the cohort is simulated; a folder is read as I-SPY 2.
"""

import examples
import options

import radstats as rs

DESIGN = """The design follows Alahmari et al. (2018). The Conventional model had the features of
visit {1}, and the Delta model also had their {change} changes since visit {0}. Each won a search
among selectors and learners in the training cohort, and was then frozen and tested."""
DIAGNOSIS = """The test cohort served twice: for risk prediction, with visits {0} and {1}; and for
diagnosis, with visits {1} and {2}, in the patients who had both."""

takes = "lesion change cohort development retest retest_first clinical size wide"
args = options.parse(__doc__, examples.delta_radiomics, "binary", "cluster visit visits", takes)
design = [DESIGN.format(*args.visits, change=args.change.replace("_", "-"))]

# One row for each lesion, with its features and their changes.
flow = rs.Flow(args.data, cluster=args.cluster)
train_scans, test_scans = rs.split(args.data, **args.division, flow=flow)
train = rs.delta(train_scans, between=args.visits[:2], flow=flow, **args.pairing)
test = rs.delta(test_scans, between=args.visits[:2], flow=flow, **args.pairing)
tests = {"the test cohort": test}
if len(args.visits) == 3:
    followed = rs.Flow(test_scans, cluster=args.cluster)
    later = rs.delta(test_scans, between=args.visits[1:], flow=followed, **args.pairing)
    tests = {"risk prediction": test, "diagnosis": later}
    design.append(DIAGNOSIS.format(*args.visits))

selectors = {"No selection": None, "ReliefF": rs.ReliefF(top=10), "mRMR": rs.MRMR(top=10)}
learners = ["naive_bayes", "decision_tree", "linear_svm"]
if args.wide:
    selectors["Symmetric uncertainty"] = rs.SymmetricUncertainty(top=10)
    learners.append("random_forest")


def search(formula, *steps):
    candidates = rs.cross_models(formula, selectors=selectors, learners=learners, **args.roles)
    return rs.BestOf(candidates, statistic="auc", steps=steps, cutoffs=0.5).fit(train)


both, one = f"{args.formula} + cols('*_delta_*')", f"{args.formula} - cols('*_delta_*')"
delta, conventional = search(both), search(one)
pairs = [{"Delta": delta, "Conventional": conventional}]
if args.retest is not None:
    ccc = rs.KeepReliable(**args.repeated, method="ccc", threshold=0.9)
    pairs.append({"Stable delta": search(both, ccc), "Stable conventional": search(one, ccc)})
results = {name: [rs.compare(pair, rows) for pair in pairs] for name, rows in tests.items()}

cohorts = rs.table_one(args.baseline, {"Training": train, "Test": test}, cluster=args.cluster)
report = rs.Report(title="Do changes between visits add to radiomic features?", **args.wording)
report.add("# Design", *design, *args.about, "# Results", flow, cohorts)
report.add(rs.tabulate(results, "gains", caption="Performance with and without the changes"))
report.add(rs.tabulate(results, "rates", caption="Sensitivity and specificity at a risk of 0.5"))
report.add(rs.tabulate(results, "calibration", caption="Calibration of each model"))
report.add(delta, conventional, only="candidates", to="supplement")
report.add(rs.evaluate_candidates(delta, test), to="supplement")
report.save(*args.files)
