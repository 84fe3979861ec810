"""The ``radstats demo`` command."""

from pathlib import Path
from typing import Annotated

import typer

from radstats.errors import check_count

_FORMULA = "malignant ~ cols('diameter', 'volume', 'shape_*')"
_READERS = "nodule_type + spiculation"
_SHORTENED = (
    "This demonstration uses fewer resamples than a paper should: 100 LASSO fits per selection, "
    "where the default is 1,000, and {n_resamples} refits per correction."
)


def demo(
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("radstats-demo"),
    n_resamples: Annotated[int, typer.Option(help="Refits of the model per correction.")] = 50,
) -> None:
    """Build and validate a stability-selected model on real lung nodules, and write its report."""
    import radstats as rs

    check_count("n_resamples", n_resamples, least=2)
    out.mkdir(parents=True, exist_ok=True)
    nodules = rs.datasets.lidc().astype({"malignant": bool})
    nodules["size"] = (
        nodules["diameter"].between(7, 15).map({True: "7–15 mm", False: "Other sizes"})
    )
    typer.echo(f"Analysing {len(nodules):,} nodules. This takes about two minutes on two cores.")

    steps = [rs.StabilityLasso(n_resamples=100)]
    validation = rs.validate(
        rs.Logistic(_FORMULA, steps=steps, cluster="patient", cutoffs=rs.Youden()),
        nodules,
        method=["cv", "harrell", "632+"],
        n_resamples=n_resamples,
        by="size",
        drop_each=True,
    )
    formulas = {"With ratings": f"{_FORMULA} + {_READERS}", "Radiomic": _FORMULA}
    models = {name: rs.Logistic(f, steps=steps, cluster="patient") for name, f in formulas.items()}
    report = rs.Report(
        nodules.attrs["credit"],
        _SHORTENED.format(n_resamples=n_resamples),
        "# Cohort",
        rs.table_one(f"malignant ~ diameter + vendor + {_READERS}", nodules, cluster="patient"),
        "# Features",
        rs.screen(_FORMULA, nodules, cluster="patient", adjust="bonferroni"),
        "# Model",
        validation.fit,
        "# Validation",
        validation,
        "# Do the radiologists' ratings add anything, and does either model beat size?",
        rs.compare({**models, "Size": "diameter"}, nodules, n_resamples=n_resamples),
        title="A stability-selected radiomic model",
        labels=nodules.attrs["labels"],
    )
    typer.echo(validation.table())
    report.save(*(out / f"results.{suffix}" for suffix in ("docx", "html", "md")))
    typer.echo(f"Wrote {out / 'results.docx'}, and the same as HTML and Markdown.")
