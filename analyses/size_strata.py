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

takes = "at cohort development clinical wide"
args = options.parse(__doc__, examples.size_strata, "binary", "size", takes)
train, test = rs.split(args.data, **args.division)

selectors = {"ReliefF": rs.ReliefF(top=5), "CFS": rs.CFS(top=5)}
learners = ["logistic", "naive_bayes", "decision_tree"]
if args.wide:
    selectors["ReliefF with 10 features"] = rs.ReliefF(top=10)
    learners += ["linear_svm", "random_forest"]
grid = {"selectors": selectors, "learners": learners, **args.roles}
plain = rs.cross_models(args.formula, **grid)
oversampled = rs.cross_models(args.formula, after=[rs.SMOTE()], **grid)


def search(candidates, statistic, *, by_size):
    model = rs.BestOf(candidates, statistic=statistic, cutoffs=0.5)
    if by_size:
        model = rs.Stratified(model, on=args.size, at=args.at or "class_means")
    return model.fit(train)


split, unsplit = search(plain, "auc", by_size=True), search(plain, "auc", by_size=False)
test = test.assign(stratum=split.stratum(test))
models = {"Split": split, "Unsplit": unsplit, "Size": args.size}
main = rs.compare(models, test, reference="Unsplit", by="stratum")
by_accuracy = {
    "Accuracy split": search(plain, "accuracy", by_size=True),
    "Accuracy unsplit": search(plain, "accuracy", by_size=False),
}
smote = {"SMOTE split": search(oversampled, "auc", by_size=True), "Split": split}
pairs = {"searches by accuracy": by_accuracy, "oversampling": smote}
further = {name: rs.compare(pair, test, by="stratum") for name, pair in pairs.items()}

cohorts = rs.table_one(args.baseline, {"Training": train, "Test": test}, cluster=args.cluster)
report = rs.Report(title="Separate models for each stratum of lesion size", **args.wording)
report.add("# Design", DESIGN, *args.about, "# Results", cohorts).add(split, only="strata")
report.add(rs.tabulate(main, "gains", caption="Performance in the test cohort, by stratum of size"))
report.add(rs.evaluate(split, test[main.rows_used]), only="strata")
report.add(split, only=["features", "overlap", "spread"], to="supplement")
report.add(
    rs.tabulate(main, "calibration", caption="Calibration in the test cohort"),
    rs.tabulate(main, "confusion", caption="Test cohort's confusion matrices at a risk of 0.5"),
    rs.tabulate(further, "gains", caption="Performance of the further searches"),
    rs.evaluate_candidates(unsplit, test),
    to="supplement",
)
report.save(*args.files)
