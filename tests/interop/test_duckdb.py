import json
import subprocess
from pathlib import Path

import duckdb
import lake

SCHEMAS = json.loads((Path(__file__).parents[2] / "schemas/tables.json").read_text())

OF_USES = ["imports", "outside_uses", "template_names", "unresolved", "unresolved_uses"]


def connect(sdl, store):
    tables = json.loads(subprocess.check_output([sdl, "--store", store, "tables", "--json"]))
    database = duckdb.connect()
    for name, paths in tables.items():
        database.read_parquet(paths).create_view(name)
    return database, tables


def test_every_table_has_its_documented_columns(sdl, store):
    database, tables = connect(sdl, store)
    assert SCHEMAS.keys() - tables.keys() == {
        "spec_commits",
        "spec_problems",
        "spec_test_lines",
        "summaries",
        "text_filters",
        "vectors",
    }
    for name in tables:
        table = database.view(name)
        assert table.columns == [column["name"] for column in SCHEMAS[name]["columns"]]
        assert table.fetchall() or name in {"wiring", "packages", *OF_USES}


def test_tables_join_on_ids(sdl, store):
    database, _ = connect(sdl, store)
    query = """
        select caller.name, cards.params[2].default, edges.lines
        from edges join symbols caller on caller.id = src join cards on cards.id = src
        where dst = 'shop.py:rounded' and edges.kind = 'call'
    """
    assert database.sql(query).fetchall() == [("total", "0.2", [5])]


def test_the_documented_queries_span_commits_and_repositories(sdl, tmp_path, monkeypatch):
    lake.fill(sdl, tmp_path)
    monkeypatch.chdir(tmp_path)
    database = duckdb.connect()
    database.execute(lake.DUCKDB_VIEWS)
    assert [database.sql(query).fetchall() for query in lake.QUERIES] == lake.ANSWERS


def test_the_tables_of_imports_and_doubts_are_read(sdl, tmp_path):
    tree = tmp_path / "tree"
    tree.mkdir()
    (tree / "a.py").write_text("import os\nclass A:\n    def run(self, other):\n        other.run(os.sep)\n")
    (tree / "a.html").write_text("{{ run }}\n")
    subprocess.run([sdl, "-C", tree, "--store", tmp_path / "store", "build"], check=True)
    database, _ = connect(sdl, tmp_path / "store")
    assert [database.view(name).fetchall() for name in OF_USES] == [
        [("a.py", "os", "standard", 1)],
        [("a.py", "os", "sep", [4])],
        [("run", "a.html", [1])],
        [("run", "a.py", 1, "unknown-receiver", 1)],
        [("a.py", "run", "unknown-receiver", [4])],
    ]


def test_the_uses_of_one_repository_join_the_public_names_of_another(sdl, tmp_path):
    trees = {
        "library": {
            "pyproject.toml": '[project]\nname = "shop"\nversion = "1.2.0"\n',
            "src/shop/__init__.py": "from ._cart import total\n",
            "src/shop/_cart.py": "def total(): ...\n",
        },
        "user": {"till.py": "from shop import total\ntotal()\n"},
    }
    for name, files in trees.items():
        for path, text in files.items():
            (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / path).write_text(text)
        subprocess.run([sdl, "-C", tmp_path / name, "--store", tmp_path / f"{name}.sdl", "build"], check=True)
    database, _ = connect(sdl, tmp_path / "library.sdl")
    _, of_user = connect(sdl, tmp_path / "user.sdl")
    database.read_parquet(of_user["outside_uses"]).create_view("uses")
    query = """
        select uses.path, symbol, packages.version
        from uses join public_names using (module, name) join packages on manifest = package
    """
    assert database.sql(query).fetchall() == [("till.py", "src/shop/_cart.py:total", "1.2.0")]
