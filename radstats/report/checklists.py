"""The TRIPOD+AI and CLEAR appendices. The numbers are the guidelines'; the words are ours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from radstats.errors import check_choice
from radstats.notes import Note, Sentence
from radstats.report.metrics_score import MetricsScore
from radstats.tables.table import Row, Table

_PARAPHRASED = Sentence(
    "checklist_paraphrased",
    "Items are numbered as in {name} ({paper}) and are paraphrased: check each against the "
    "guideline. Author marks what the manuscript must supply, or declare not to apply.",
)


class Item(NamedTuple):
    """``topic`` is that of ``evidence.locations``, and ``rest`` what no result can say."""

    number: str
    subject: str
    topic: str = ""
    rest: str = ""

    def answer(self, locations: Mapping[str, str]) -> str:
        if not self.topic:
            return "Author"
        if self.topic not in locations:
            return "Author: not in this report"
        where = locations[self.topic]
        return f"{where}. Author: {self.rest}" if self.rest else where


@dataclass(frozen=True)
class Checklist:
    name: str
    citation: Note
    sections: Mapping[str, Sequence[Item]]

    def table(self, locations: Mapping[str, str]) -> Table:
        rows = []
        for section, items in self.sections.items():
            rows.append(Row([section], heading=True))
            rows += [Row([item.number, item.subject, item.answer(locations)]) for item in items]
        return Table(
            f"Where each {self.name} item is reported",
            ["Item", "Subject", "Where"],
            rows,
            notes=[_PARAPHRASED(name=self.name, paper=self.citation)],
        )


_TRIPOD_AI = {
    "Front matter and introduction": [
        Item("1", "Title names the kind of study, who and what is predicted"),
        Item("2", "Abstract"),
        Item("3a", "Clinical need, and earlier models"),
        Item("3b", "Whom the model is for, and its place in care"),
        Item("3c", "Known inequalities in health"),
        Item("4", "Aims"),
    ],
    "Methods": [
        Item("5a", "Where the data came from, and whom they represent"),
        Item("5b", "Period of recruitment and follow-up"),
        Item("6a", "Setting and centres"),
        Item("6b", "Who was eligible"),
        Item("6c", "Treatment"),
        Item("7", "Cleaning and checking the data", "preparation", "any done beforehand"),
        Item("8a", "What the outcome is, and when it is read"),
        Item("8b", "Who judged the outcome"),
        Item("8c", "Masking of those judges"),
        Item("9a", "Candidate predictors", "model", "why these"),
        Item("9b", "How predictors were measured", "extraction", "timing, masking, other columns"),
        Item("9c", "Who judged subjective predictors"),
        Item("10", "Why the sample is large enough", "sample size"),
        Item("11", "Missing values", "missing", "why they are missing"),
        Item("12a", "Which data built the model, and which tested it", "testing"),
        Item("12b", "Form and scale of each predictor", "model"),
        Item("12c", "Learner, steps, tuning and internal validation", "model", "why this model"),
        Item("12d", "Analysis of variation between centres", "heterogeneity methods"),
        Item("12e", "How performance was measured and compared", "measures", "why these"),
        Item("12f", "How the model was recalibrated", "updating"),
        Item("12g", "How new patients were scored", "predictions"),
        Item("13", "Rebalancing of the classes", "imbalance", "why"),
        Item("14", "Steps taken for fairness"),
        Item("15", "What the model returns, and its cutoffs", "threshold", "why these cutoffs"),
        Item("16", "How the two cohorts differ", "case mix", "setting and definitions"),
        Item("17", "Ethics review and consent"),
    ],
    "Open science and involvement": [
        Item("18a", "Funders"),
        Item("18b", "Competing interests"),
        Item("18c", "Access to a protocol"),
        Item("18d", "Entry in a register"),
        Item("18e", "Access to the data"),
        Item("18f", "Access to the script"),
        Item("19", "Part played by patients and the public"),
    ],
    "Results": [
        Item("20a", "Patients kept and lost at each stage", "flow"),
        Item("20b", "Description of the patients", "characteristics", "dates and treatment"),
        Item("20c", "Case mix of new against development patients", "case mix"),
        Item("21", "Patients and events behind each analysis", "counts"),
        Item("22", "The whole model, for others to apply", "equation", "terms of reuse"),
        Item("23a", "Performance, with intervals", "performance"),
        Item("23b", "Performance by centre", "heterogeneity"),
        Item("24", "The recalibrated model", "updated", "how well it then does"),
    ],
    "Discussion": [
        Item("25", "What the findings mean"),
        Item("26", "Weaknesses"),
        Item("27a", "What to do in practice when inputs are poor or absent"),
        Item("27b", "What users must do and know"),
        Item("27c", "Research still needed"),
    ],
}

_CLEAR = {
    "Front matter and introduction": [
        Item("1", "Title mentions radiomics"),
        Item("2", "Abstract"),
        Item("3", "Keywords"),
        Item("4", "Background"),
        Item("5", "Why radiomics"),
        Item("6", "Aims"),
    ],
    "Design and data": [
        Item("7", "Guidelines followed"),
        Item("8", "Ethics review, consent and privacy"),
        Item("9", "Why the sample is large enough", "sample size"),
        Item("10", "Prospective or retrospective"),
        Item("11", "Who was eligible"),
        Item("12", "Diagram of the whole pipeline"),
        Item("13", "Where the data came from"),
        Item("14", "Patients who appear in earlier papers"),
        Item("15", "How the data were divided", "testing"),
        Item("16", "How the images were acquired"),
        Item("17", "What the clinical predictors mean"),
        Item("18", "How the outcome was established"),
    ],
    "From images to features": [
        Item("19", "How regions were outlined"),
        Item("20", "Who outlined them"),
        Item("21", "Processing of the images", "extraction", "any done beforehand"),
        Item("22", "Voxel size and interpolation", "extraction"),
        Item("23", "Binning of intensities", "extraction"),
        Item("24", "Filters applied", "extraction"),
        Item("25", "Software that computed the features", "extraction"),
        Item("26", "Families of features", "extraction"),
        Item("27", "How many features there were", "number of features"),
        Item("28", "Settings left at their defaults", "extraction", "confirm that the rest were"),
    ],
    "Preparation and modelling": [
        Item("29", "Missing values", "missing"),
        Item("30", "Balance of the classes", "imbalance"),
        Item("31", "Agreement between outlines", "reliability"),
        Item("32", "Scaling of the features", "scaling"),
        Item("33", "How features were narrowed down", "selection"),
        Item("34", "The learner", "model"),
        Item("35", "How it was trained and tuned", "tuning"),
        Item("36", "Confounding"),
        Item("37", "How the final model was picked"),
    ],
    "Evaluation": [
        Item("38", "Internal or external testing", "testing"),
        Item("39", "Measures of performance", "measures", "why these"),
        Item("40", "How intervals were obtained", "measures"),
        Item("41", "Tests between models", "tests"),
        Item("42", "Comparators without radiomics", "comparator methods", "any combined model"),
        Item("43", "What each feature contributes", "contributions"),
    ],
    "Results": [
        Item("44", "Description of the patients", "characteristics"),
        Item("45", "Patients kept and lost at each stage", "flow"),
        Item("46", "Reliability and selection of features", "feature statistics"),
        Item("47", "Performance", "performance"),
        Item("48", "Performance against those comparators", "comparator", "any combined model"),
    ],
    "Discussion and open science": [
        Item("49", "Main findings"),
        Item("50", "Relation to earlier studies"),
        Item("51", "Meaning for practice"),
        Item("52", "Strengths and weaknesses"),
        Item("53", "Access to images and outlines"),
        Item("54", "Access to the feature table"),
        Item("55", "Access to the extraction settings"),
        Item("56", "Access to the modelling script"),
        Item("57", "Access to the saved model"),
        Item("58", "Access to a working tool"),
    ],
}

_TRIPOD_PAPER = Sentence("checklist_tripod_ai", "{@Collins et al. 2024}")()
_CLEAR_PAPER = Sentence("checklist_clear", "{@Kocak et al. 2023}")()
_CHECKLISTS: dict[str, Checklist | MetricsScore] = {
    "TRIPOD+AI": Checklist("TRIPOD+AI", _TRIPOD_PAPER, _TRIPOD_AI),
    "CLEAR": Checklist("CLEAR", _CLEAR_PAPER, _CLEAR),
    "METRICS": MetricsScore(),
}


def checklists_named(names: str | Sequence[str]) -> list[Checklist | MetricsScore]:
    """The checklists of these names, in any case."""
    given = names if isinstance(names, list | tuple) else [names]
    wanted = dict.fromkeys(str(name).upper() for name in given)
    for name in wanted:
        check_choice("checklists", name, _CHECKLISTS)
    return [_CHECKLISTS[name] for name in wanted]
