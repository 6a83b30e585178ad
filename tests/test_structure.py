"""The shape of the package. Its layers are checked by `lint-imports`, which does not look inside a folder."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

import grimp
import pytest

from tests.support.user import PROJECT


def packages_above(module):
    parts = module.split(".")
    return {".".join(parts[:length]) for length in range(1, len(parts))}


def import_cycle(package):
    """The modules on one cycle, if there is one. Imports in functions and under `TYPE_CHECKING` count."""
    graph = grimp.build_graph(package, cache_dir=None)
    needs = {}
    for module in graph.modules:
        named = graph.find_modules_directly_imported_by(module)
        # An import also runs each `__init__.py` on its way, except for those that have started already.
        on_the_way = {above for other in named for above in packages_above(other)}
        needs[module] = named | (on_the_way - packages_above(module) - {module})
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []


def test_no_files_import_each_other_in_a_circle():
    assert import_cycle("dsh_plan") == []


@pytest.mark.parametrize(
    ("path", "way_back"),
    [
        ("inner/b.py", "def later():\n    import sample.a\n"),
        ("inner/b.py", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import sample.a\n"),
        ("inner/__init__.py", "import sample.a\n"),
    ],
    ids=["in a function", "for type checking", "through a package"],
)
def test_a_cycle_is_found_however_it_is_closed(tmp_path, monkeypatch, path, way_back):
    monkeypatch.syspath_prepend(tmp_path)
    root = tmp_path / "sample"
    (root / "inner").mkdir(parents=True)
    for name in ("__init__.py", "inner/__init__.py", "inner/b.py"):
        (root / name).touch()
    (root / "a.py").write_text("import sample.inner.b\n")
    assert import_cycle("sample") == []
    (root / path).write_text(way_back)
    assert "sample.a" in import_cycle("sample")


def test_no_class_name_stands_twice():
    places = defaultdict(list)
    for path in sorted((PROJECT / "dsh_plan").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(path.relative_to(PROJECT).as_posix())
    assert "Workspace" in places
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
