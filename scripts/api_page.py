"""A MkDocs hook that lists every public name on the API page."""

import re
from pathlib import Path

SECTIONS = {
    "Data": ("data", "imaging", "datasets"),
    "Models": ("models", "clinical"),
    "Steps": ("steps",),
    "Verbs": ("verbs",),
    "Statistics": ("inference",),
    "Results and reports": ("result", "tables", "report"),
    "Errors": ("errors",),
}
DATASETS = ("lidc", "lidc_readers", "simulate_screening", "ScreeningCohort")
PACKAGE = Path(__file__).parents[1] / "radstats"


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri != "api.md":
        return markdown
    exports = re.findall(r"from \.([\w.]+) import (\w+)", (PACKAGE / "__init__.pyi").read_text())
    exports += [("datasets", name) for name in DATASETS]
    for title, layers in SECTIONS.items():
        markdown += f"\n## {title}\n"
        for module, name in sorted(exports, key=lambda export: export[1].casefold()):
            if module.partition(".")[0] in layers:
                markdown += f"\n::: radstats.{module}.{name}\n"
    return markdown
