"""The ``radstats demo`` command."""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("radstats-demo"),
    n_resamples: Annotated[int, typer.Option(help="Refits of the model per method.")] = 100,
) -> None:
    """Build and validate a stability-selected model on real lung nodules, and write the report."""
    import radstats as rs

    out.mkdir(parents=True, exist_ok=True)
    nodules = rs.datasets.lidc()
    typer.echo(f"Validating on {len(nodules):,} nodules. The first run also compiles the LASSO.")
    design = {"steps": [rs.DropCorrelated(0.9), rs.StabilityLasso()], "cluster": "patient"}
    model = rs.Logistic("malignant ~ rcs(diameter, 3) + cols('shape_*')", **design)
    validation = rs.validate(
        model, nodules, method=["cv", "harrell", "632+"], n_resamples=n_resamples
    )
    rs.Report(validation).save(out / "results.docx")
