"""A model search in each stratum of lesion size, after Cherezov et al. (2016).

    python analyses/size_strata.py table.csv --formula "cancer ~ radiomics()" \\
        --size diameter --at 8 16 --cohort centre --development A --out my-report

The outcome is binary. Without --at, the paper's rule for diameters in mm gives the strata; without
--cohort, a random third of the patients is the test set. With no table it analyses LIDC-IDRI.
"""

import examples
import options

import radstats as rs

DESIGN = """The design follows Cherezov et al. (2016). The Split model had its own search among
selectors and learners in each stratum of size, and the Unsplit model a single search. Winners were
chosen by AUC in the training cohort, and were then frozen and tested. The supplement repeats the
searches by accuracy, and with the rarer outcome oversampled by SMOTE (Chawla et al. 2002)."""
GAINS = ["auc", "auc_difference", "accuracy", "accuracy_difference"]
CALIBRATION = ["calibration_intercept", "calibration_slope", "brier"]

takes = "at cohort development clinical wide"
args = options.parse(__doc__, examples.size_strata, "binary", "size", takes)
columns = rs.variables(args.formula, args.data, cluster=args.cluster)
train, test = rs.split(args.data, **args.division, stratify=columns.outcome)

selectors = {"ReliefF": rs.ReliefF(top=5), "CFS": rs.CFS(top=5)}
learners = ["logistic", "naive_bayes", "decision_tree"]
if args.wide:
    selectors["ReliefF with 10 features"] = rs.ReliefF(top=10)
    learners += ["linear_svm", "random_forest"]


def search(statistic, *after):
    grid = {"selectors": selectors, "learners": learners, "after": after, **args.roles}
    return rs.BestOf(rs.cross_models(args.formula, **grid), statistic=statistic, cutoffs=0.5)


def fit_by_size(model):
    return rs.Stratified(model, on=args.size, at=args.at or "class_means").fit(train)


split, unsplit = fit_by_size(search("auc")), search("auc").fit(train)
test = test.assign(stratum=split.stratum(test))
models = {"Split": split, "Unsplit": unsplit, "Size": args.size}
main = rs.compare(models, test, reference="Unsplit", by="stratum")

by_accuracy = {
    "Accuracy split": fit_by_size(search("accuracy")),
    "Accuracy unsplit": search("accuracy").fit(train),
}
oversampled = {"SMOTE split": fit_by_size(search("auc", rs.SMOTE())), "Split": split}
further = {
    "searches by accuracy": rs.compare(by_accuracy, test, by="stratum"),
    "oversampling": rs.compare(oversampled, test, by="stratum"),
}

cohorts = rs.table_one(args.baseline, {"Training": train, "Test": test}, cluster=args.cluster)
gains = rs.tabulate(main, GAINS, caption="Performance in the test cohort, by stratum of size")
report = rs.Report(title="Separate models for each stratum of lesion size", **args.wording)
report.add("# Design", DESIGN, *args.about, "# Results", "## Cohorts and models")
report.add(cohorts).add(split, only="strata")
report.add("## Performance in the test cohort").add(gains, only=["table", "curves"])
report.add(rs.evaluate(split, test), only="strata", to="supplement")
report.move("Figure strata", to="main")
report.add(split, only=["features", "overlap"], to="supplement")
spreads = {f"Stratum {k}": split.table(f"spread_{k}") for k in range(1, len(split.winners) + 1)}
report.add(
    rs.Table.stack(spreads, caption="Spread due to each choice, in rising strata of size"),
    rs.tabulate(main, CALIBRATION, caption="Calibration in the test cohort"),
    rs.tabulate(main, "confusion", caption="Test cohort's confusion matrices at a risk of 0.5"),
    rs.tabulate(further, GAINS, caption="Performance of the further searches").table(),
    rs.evaluate_candidates(unsplit, test),
    to="supplement",
)
report.save(*args.files)
