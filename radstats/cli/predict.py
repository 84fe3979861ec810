"""The ``radstats predict`` command."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from radstats.cli.table_command import Reader, table_command
from radstats.errors import DataError, RadstatsWarning

if TYPE_CHECKING:
    import pandas as pd

    from radstats.models.fit import Fit


@table_command
def predict(
    reader: Reader,
    model: Annotated[Path, Argument(help="A .json file that fit.save() wrote.")],
    data: Annotated[Path, Argument(help="A table with the model's predictors.")],
    out: Annotated[
        Path | None,
        Option("--out", "-o", help="The .csv or .xlsx file to write.", show_default="print CSV"),
    ] = None,
    times: Annotated[
        list[float] | None, Option(help="For survival, the risk by this time. Repeatable.")
    ] = None,
    adapt: Annotated[
        bool, Option("--adapt", help="Map ComBat batches never seen onto the training scale.")
    ] = False,
) -> None:
    """Apply a saved model to new patients.

    The ids come first, then the predictions, then every column that was not a candidate predictor.
    """
    from radstats.data.formula.blocks import looks_like_id
    from radstats.models.load import load
    from radstats.tables import frames

    if out is not None:
        frames.check_output(out, model=model, data=data)
    fit, rows = load(model), reader.read(data)
    if adapt:
        original, fit = fit, fit.adapt(rows)
        for note in fit.notes:
            if note not in original.notes:
                typer.echo(note, err=True)
    predictions = _predictions(fit, rows, times or [])
    predictors = {*fit._layout.named, *fit._layout.block} - {fit._layout.cluster}
    kept = rows[[name for name in rows if name not in predictors]]
    if taken := [name for name in predictions if name in kept]:
        raise DataError(f"The data already have a column {taken[0]!r}. Rename or remove it.")
    ids = [name for name in kept if name == fit._layout.cluster or looks_like_id(name, kept[name])]
    table = kept[ids].join(predictions).join(kept.drop(columns=ids))
    if out is None:
        # As UTF-8, since another encoding might not hold every id.
        typer.echo(frames.printed_csv(table).encode(), nl=False)
    else:
        frames.save_table(table, out, sheet="Predictions")
        typer.echo(f"Predicted {predictions.iloc[:, 0].count()} of {len(rows)} rows into {out}.")


def _predictions(fit: "Fit", rows: "pd.DataFrame", times: list[float]) -> "pd.DataFrame":
    import pandas as pd

    from radstats.models.classes.fit import ClassFit
    from radstats.models.signature.learnt import ScoredChain

    score = fit.predict(rows)
    warnings.filterwarnings("ignore", category=RadstatsWarning)  # Said once is enough.
    if isinstance(fit, ClassFit):
        table = (
            pd.DataFrame(score)
            .set_axis(fit._coding.labels, axis=1)
            .add_prefix("predicted_risk_of_")
        )
        table["predicted_class"] = fit.classify(rows).cat.rename_categories(fit._coding.labels)
    else:
        table = score.to_frame(f"predicted_{score.name}")
    scored = rows[table.iloc[:, 0].notna()]
    for time in times:
        table[f"predicted_risk_by_{time:g}"] = fit.predict(scored, time=time)
    for cutoff in fit.cutoffs:
        positive = (score >= cutoff.value).astype("Int64").mask(score.isna())
        table[f"positive ({cutoff.label})"] = positive
    if len(fit.cutoffs) > 1:
        table["predicted_group"] = fit.classify(scored)
    if isinstance(chain := fit._predictor.sole(), ScoredChain):
        table = table.join(fit.scores(scored)[list(chain.signatures.names)])
    return table
