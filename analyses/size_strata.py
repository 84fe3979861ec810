"""A model search in each stratum of lesion size, after Cherezov et al. (2016).

    python analyses/size_strata.py table.csv --formula "cancer ~ radiomics()" \\
        --size diameter --at 8 16 --cohort centre --development A --out my-report

The outcome is binary. Without --at, the paper's rule for diameters in mm gives the strata; without
--cohort, a random third of the patients is the test set. With no table it analyses LIDC-IDRI.
"""

import examples
import options

import radstats as rs

DESIGN = """The design follows Cherezov et al. (2016). A split model had its own search among
selectors and learners in each stratum of size, and an unsplit model a single search. Winners were
chosen by AUC, before the test cohort was seen. The supplement also has searches by accuracy, and
with oversampling of the rarer outcome (SMOTE)."""

args = options.parse(__doc__, examples.size_strata, "size", "at cohort development clinical wide")
dev, test = args.development_and_test()
args.block(rs.Logistic(args.formula, **args.roles))
selectors = {"ReliefF 5": rs.ReliefF(top=5), "CFS 5": rs.CFS(top=5)}
learners = ["logistic", "naive_bayes", "decision_tree"]
if args.wide:
    selectors["ReliefF 10"] = rs.ReliefF(top=10)
    learners += ["linear_svm", options.VOTING_FOREST]

searches = {"By AUC": ("auc", []), "By accuracy": ("accuracy", [])}
searches["With SMOTE"] = "auc", [rs.SMOTE()]
grid = {"selectors": selectors, "learners": learners, **args.roles}
fits = {}
for name, (statistic, after) in searches.items():
    candidates = rs.cross_models(args.formula, after=after, **grid)
    search = rs.BestOf(candidates, statistic=statistic, cutoffs=0.5)
    split = rs.Stratified(search, on=args.size, at=args.at or "class_means")
    fits[name] = {"Split": split.fit(dev), "Unsplit": search.fit(dev)}
split, unsplit = fits["By AUC"].values()
test = test.assign(stratum=split.stratum(test))
results = {name: rs.compare(pair, test, by="stratum") for name, pair in fits.items()}
against_size = rs.compare({"Split": split, "Unsplit": unsplit, "Size": args.size}, test)

report = args.report("Separate models for each stratum of lesion size", DESIGN)
report.add(args.table_one({"Development": dev, "Test": test}, args.size, args.clinical), split)
report.add(against_size, only=["comparison", "curves"])
by_stratum = rs.evaluate(split, test)
within = report.quote(by_stratum["auc_within_strata"])
report.add(f"Within strata, the Split model's AUC was {within}; see Table 4 and Figure 2.")
report.add(by_stratum, only="strata")
smote = {
    way: rs.compare({"SMOTE": fits["With SMOTE"][way], "No SMOTE": fit}, test)
    for way, fit in fits["By AUC"].items()
}
further = [
    rs.tabulate(results, ["auc", "accuracy"], caption="Performance by search and stratum"),
    rs.tabulate(results, options.GAINS, caption="Gains from splitting, by search and stratum"),
    rs.tabulate(smote, options.GAINS, caption="Gains from SMOTE"),
    rs.tabulate(results, "confusion", caption="Confusion matrices at a risk of 0.5"),
    rs.evaluate_candidates(unsplit, test),
]
report.add(*further).move(*further, to="supplement")
args.save(report)
