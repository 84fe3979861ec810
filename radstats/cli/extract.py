"""The ``radstats extract`` command."""

import warnings
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from radstats.cli import reading


def extract(
    context: typer.Context,
    manifest: Annotated[
        Path, Argument(help="A table with the columns image and mask, and optionally roi.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The .csv or .xlsx file to write.")],
    settings: Annotated[
        str, Option(help="lung_ct, largest_slice, or a pyradiomics YAML file.")
    ] = "lung_ct",
    roi: Annotated[str | None, Option(help="The region's label, number or name.")] = None,
    surface: Annotated[
        bool | None, Option(help="Add the brick and curvatures; on for lung_ct.")
    ] = None,
    resample_mask: Annotated[
        bool, Option("--resample-mask", help="Resample masks that are on another grid.")
    ] = False,
    noise: Annotated[float, Option(help="SD of noise added to images, for a retest table.")] = 0,
    jitter: Annotated[float, Option(help="SD in mm of a random warp of masks, likewise.")] = 0,
    cache: Annotated[
        Path | None, Option(help="Where finished cases are kept.", show_default="OUTPUT.cache")
    ] = None,
    seed: Annotated[int | None, Option(help="For noise and jitter.", show_default="fixed")] = None,
    n_jobs: Annotated[int | None, Option(help="Cases at a time.", show_default="all cores")] = None,
    sheet: reading.Sheet = None,
    header: reading.Header = None,
    skip: reading.Skip = None,
    decimal: reading.Decimal = None,
    dayfirst: reading.DayFirst = None,
    encoding: reading.Encoding = None,
) -> None:
    """Compute radiomic features from images and masks.

    Run it again to resume. It exits with 1 if any case failed.
    """
    from radstats.errors import RadstatsWarning
    from radstats.imaging import extraction
    from radstats.imaging.manifest import ERROR, WARNINGS, remarks
    from radstats.numerics.resampling import DEFAULT_SEED
    from radstats.tables import frames

    frames.check_output(output, manifest=manifest)
    with warnings.catch_warnings():
        # Every failure is listed below.
        warnings.filterwarnings("ignore", r"\d+ of \d+ cases failed", RadstatsWarning)
        table = extraction.extract(
            reading.patients(manifest, context),
            folder=manifest.parent,
            settings=settings,
            roi=roi,
            surface=surface,
            resample_mask=resample_mask,
            noise=noise,
            jitter=jitter,
            cache=cache or output.with_name(f"{output.name}.cache"),
            seed=DEFAULT_SEED if seed is None else seed,
            n_jobs=n_jobs,
        )
    failed = remarks(table, ERROR)
    for kind, cases in (("Warning", remarks(table, WARNINGS)), ("Failed", failed)):
        for name, text in cases:
            typer.echo(f"{kind}: {name}: {text}", err=True)
    if len(failed) == len(table):
        # An unplugged drive must not cost the table of an earlier run.
        typer.echo(f"No case succeeded, so {output} was not written.", err=True)
    else:
        frames.save_table(table, output)
        typer.echo(f"Extracted {len(table) - len(failed)} of {len(table)} cases into {output}.")
    if failed:
        raise typer.Exit(1)
