"""The ``radstats evaluate`` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from radstats.cli.table_command import Reader, table_command
from radstats.errors import OptionError


@table_command
def evaluate(
    reader: Reader,
    model: Annotated[Path, Argument(help="A .json file that fit.save() wrote.")],
    data: Annotated[Path, Argument(help="A table with the model's predictors and the outcome.")],
    out: Annotated[
        Path | None,
        Option("--out", "-o", help="The report: .docx, .html, .md and more.", show_default="print"),
    ] = None,
    by: Annotated[str | None, Option(help="Also report per level of this column.")] = None,
    centre: Annotated[
        str | None, Option(help="The column of centres, unless it is named as one.")
    ] = None,
    times: Annotated[
        list[float] | None, Option(help="For survival, a horizon. Repeatable.")
    ] = None,
    adapt: Annotated[
        bool, Option("--adapt", help="Map ComBat batches never seen onto the training scale.")
    ] = False,
    thresholds: Annotated[
        list[float] | None,
        Option(help="A risk at which to give net benefit. Repeatable.", show_default="0.1 0.2 0.5"),
    ] = None,
    prevalence: Annotated[
        float | None, Option(help="For a case-control sample, that of the population.")
    ] = None,
    cluster: Annotated[
        str | None, Option(help="The column of patient ids.", show_default="the model's")
    ] = None,
    independent_rows: Annotated[
        bool, Option("--independent-rows", help="Every row is a different patient.")
    ] = False,
    apparent: Annotated[
        bool, Option("--apparent", help="These are the development patients; label the report so.")
    ] = False,
    level: Annotated[float, Option(help="The confidence level.")] = 0.95,
    style: Annotated[str, Option(help="plain, radiology, jama or lancet.")] = "plain",
) -> None:
    """Validate a saved model on your own patients, and write the report.

    The report holds statistics and figures, and no patient's row.
    """
    from radstats.models.load import load
    from radstats.outcomes.metric_set import DEFAULT_THRESHOLDS
    from radstats.report.report import Report
    from radstats.tables.saving import check_destination
    from radstats.verbs.evaluate import run

    if cluster is not None and independent_rows:
        raise OptionError("Give --cluster or --independent-rows, not both.")
    if out is not None:
        check_destination(out, None)
        if out.exists() and any(out.samefile(given) for given in (model, data)):
            raise OptionError(f"The report would replace the input {out.name!r}. Rename --out.")
    report = Report(
        title="Apparent performance" if apparent else "External validation", style=style
    )
    fit, rows = load(model), reader.read(data)
    result = run.evaluate(
        fit.adapt(rows) if adapt else fit,
        rows,
        by=by,
        centre=centre,
        times=times or None,
        thresholds=thresholds or DEFAULT_THRESHOLDS,
        prevalence=prevalence,
        cluster=False if independent_rows else cluster,
        apparent=apparent,
        level=level,
    )
    if out is None:
        typer.echo(repr(report.add(result)))
    else:
        report.add(result).save(out)
        for note in (*result.fit._input_notes(rows[result.rows_used]), *result.outliers.notes()):
            typer.echo(note, err=True)
        typer.echo(f"Evaluated {result.rows_used.sum()} of {len(rows)} rows into {out}.")
