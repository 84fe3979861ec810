"""The ``radstats demo`` command."""

from pathlib import Path
from typing import Annotated

import typer

from radstats.errors import check_count

_CLINICAL = "malignant ~ log(diameter) + nodule_type"
_FEATURES = "cols('shape_*')"
_COHORTS = "The models are developed on the nodules from GE scanners, and tested on the others."


def demo(
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("radstats-demo"),
    n_resamples: Annotated[
        int | None, typer.Option(help="Refits of each model, if not the default.")
    ] = None,
) -> None:
    """Develop and test a radiomic signature on real lung nodules, and write its report."""
    import radstats as rs

    if n_resamples is not None:
        check_count("n_resamples", n_resamples, least=2)
    out.mkdir(parents=True, exist_ok=True)
    nodules = rs.datasets.lidc().astype({"malignant": bool})
    here = nodules["vendor"] == "GE"
    nodules["Scanner"] = here.map({True: "GE", False: "Other vendors"})
    typer.echo(f"Analysing {len(nodules):,} nodules. This takes under a minute on two cores.")

    steps = [rs.Signature()]
    models = {
        "Clinical": rs.Logistic(_CLINICAL, cluster="patient"),
        "Radiomic": rs.Logistic(f"malignant ~ {_FEATURES}", steps=steps, cluster="patient"),
        "Combined": rs.Logistic(f"{_CLINICAL} + {_FEATURES}", steps=steps, cluster="patient"),
    }
    external = {"Other vendors": nodules[~here]}
    study = rs.study(models, nodules[here], external=external, n_resamples=n_resamples)
    report = rs.Report(
        nodules.attrs["credit"],
        _COHORTS,
        rs.table_one("Scanner ~ diameter + nodule_type + malignant", nodules, cluster="patient"),
        study,
        title="Does a radiomic signature add to nodule size and type?",
        labels=nodules.attrs["labels"],
        words={"event": "rated malignancy", "row": "nodule"},
    )
    typer.echo(study)
    report.save(*(out / f"results.{suffix}" for suffix in ("docx", "html", "md")))
    typer.echo(f"Wrote {out / 'results.docx'}, and the same as HTML and Markdown.")
