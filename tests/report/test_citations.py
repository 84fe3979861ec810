import contextlib
import importlib
import pkgutil
import re
from pathlib import Path

import radstats
from radstats.notes import templates
from radstats.report.citations import citations_in
from radstats.report.references import REFERENCES

ROOT = Path(__file__).parents[2]


def wordings():
    for module in pkgutil.walk_packages(radstats.__path__, "radstats."):
        if not module.name.endswith("__main__"):
            with contextlib.suppress(ImportError):  # It needs an extra.
                importlib.import_module(module.name)
    return [text for code, text in templates().items() if not code.startswith("test_")]


def cited():
    return {key for text in wordings() for key in re.findall(r"\{@([^:}]+)", text)}


def test_every_citation_has_a_reference():
    assert "DeLong et al. 1988" in cited()
    assert cited() - set(REFERENCES) == set()


def test_no_sentence_cites_in_bare_words():
    assert [text for text in wordings() if citations_in(re.sub(r"\{@.*?\}", "", text))] == []


def test_every_reference_is_cited():
    """By a sentence; or in the prose of an analysis or of the example data, as a user would."""
    paths = [*ROOT.glob("analyses/*.py"), *ROOT.glob("radstats/datasets/*.py")]
    scripts = " ".join(path.read_text("utf-8") for path in paths)
    assert set(REFERENCES) - cited() - set(citations_in(" ".join(scripts.split()))) == set()
