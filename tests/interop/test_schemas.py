import json
import subprocess
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def delta(sdl, tmp_path):
    def index(text):
        # Nothing can import the first, so only the second has a breaking change.
        for name in ["odd [name].py", "plain.py"]:
            (tmp_path / name).write_text(text)
        return json.loads(subprocess.check_output([sdl, "build", "--json"], cwd=tmp_path))["index"]

    sides = [index("def f(): pass\ndef g(): f()\n"), index("def g(): f()\n")]
    return lambda form: json.loads(subprocess.check_output([sdl, "delta", *sides, "--format", form], cwd=tmp_path))


def test_sarif_follows_the_official_schema(delta):
    packages = json.loads(subprocess.check_output(["cargo", "metadata", "--locked", "--format-version=1"], cwd=ROOT))
    manifest = next(package["manifest_path"] for package in packages["packages"] if package["name"] == "serde-sarif")
    report = delta("sarif")
    jsonschema.validate(report, json.loads((Path(manifest).parent / "src/schema.json").read_text()))
    results = report["runs"][0]["results"]
    assert [result["ruleId"] for result in results] == ["broken-reference", "broken-reference", "breaking-change"]
    assert results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "odd%20%5Bname%5D.py"


def test_the_json_follows_our_schema(delta):
    jsonschema.validate(delta("json"), json.loads((ROOT / "schemas/delta.schema.json").read_text()))
