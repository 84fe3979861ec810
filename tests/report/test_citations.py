import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import radstats
from radstats.report.references import REFERENCES, citations_in

PACKAGE = Path(radstats.__file__).parent


@pytest.fixture(scope="module")
def trees():
    return {path: ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")}


def cited_in(tree):
    """Citations in strings that are not docstrings, even if they are the whole string."""
    docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text and id(node) not in docstrings:
            whole = re.fullmatch(r"\D+ (et al\.|and \w+) \d{4}", node.value)
            yield from citations_in(node.value + ")" * bool(whole))


def test_the_search_finds_citations_split_over_lines_or_passed_as_a_value():
    source = '''
"""As in Docstring (2001)."""
text = (f"{n} folds (Nadeau and "
    "Bengio 2003).")
paper = "Riley et al. 2019"
'''
    assert set(cited_in(ast.parse(source))) == {"Nadeau and Bengio 2003", "Riley et al. 2019"}


def test_every_citation_in_the_package_has_a_reference(trees):
    cited = {
        citation: path.name
        for path, tree in trees.items()
        if path.name != "references.py"
        for citation in cited_in(tree)
    }
    assert "DeLong et al. 1988" in cited
    assert {c: where for c, where in cited.items() if c not in REFERENCES} == {}


def test_every_imported_package_is_declared(trees):
    def normal(name):
        return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-").replace(".", "-")

    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    extras = [name for extra in project["optional-dependencies"].values() for name in extra]
    declared = set(map(normal, [*project["dependencies"], *extras]))
    imported = set()
    for node in (node for tree in trees.values() for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            imported |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imported.add(node.module.partition(".")[0])
    owners = packages_distributions()
    installed = (imported - sys.stdlib_module_names - {"radstats"}) & set(owners)
    assert "PIL" in installed
    assert {name for name in installed if not declared & set(map(normal, owners[name]))} == set()
