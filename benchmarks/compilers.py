"""Asks a language's compiler which lines of a project it rejects, and `sdl delta` which lines it calls broken.

`mypy`, `tsc`, `go`, `javac` (21 or later), `cargo` and `dotnet` must be on the PATH, each only for its own language.
A compiler's verdict is kept in target/verdicts under the hash of the project, so a second run asks only sdl.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

from common import ROOT, run

Line = tuple[str, int]
Command = list[str | Path]
Project = dict[str, str]

VERDICTS = ROOT / "target/verdicts"
ERROR = re.compile(r"^(?:\./)?(\S+?\.\w+)[:(](\d+)(?:[:,]\d+)?\)?: (?!warning|note)", re.M)
IMPORT = re.compile(r'\s*(?:import|from|using|(?:pub )?use|export .* from)\b(.*)|\s*("[\w./-]+")$')


def sources(folder: Path, pattern: str) -> list[Path]:
    return sorted(path.relative_to(folder) for path in folder.rglob(pattern))


def mypy(folder: Path) -> Command:
    # Its cache trusts a file of the same size and second, so each text gets a time of its own.
    for path in folder.rglob("*.py"):
        os.utime(path, (0, zlib.crc32(path.read_bytes()) // 4))
    options = ["--config-file=", "--check-untyped-defs", "--no-site-packages", "--cache-dir", str(VERDICTS / "mypy")]
    return ["mypy", *options, "src" if (folder / "src").is_dir() else "."]


def tsc(folder: Path) -> Command:
    if (folder / "tsconfig.json").exists():
        return ["tsc", "--noEmit", "--skipLibCheck", "--pretty", "false"]
    options = ["--strict", "--target", "es2022", "--moduleResolution", "bundler", "--jsx", "preserve"]
    return ["tsc", "--noEmit", "--skipLibCheck", "--pretty", "false", *options, *sources(folder, "*.ts*")]


@cache
def go_errors() -> Path:
    run(ROOT / "benchmarks", "go", "build", "-o", VERDICTS / "go_errors", "go_errors.go")
    return VERDICTS / "go_errors"


def javac(folder: Path) -> Command:
    # These make it check every class however many errors there are, and write none.
    stages = ["-XDshould-stop.ifError=FLOW", "-XDshould-stop.ifNoError=FLOW", "-Xmaxerrs", "100000"]
    return ["javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", *stages, *sources(folder, "*.java")]


def cargo(_folder: Path) -> Command:
    return ["cargo", "check", "--lib", "--profile=test", "--message-format=short", "--target-dir", VERDICTS / "cargo"]


def roslyn(folder: Path) -> Command:
    home = Path(shutil.which("dotnet") or "dotnet").resolve().parent
    compiler = max(home.glob("sdk/*/Roslyn/bincore/csc.dll"))
    library = max(home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*"))
    names = ["System.Runtime", "System.Collections", "System.Console", "System.Linq.Expressions", "Microsoft.CSharp"]
    references = [f"-r:{library / name}.dll" for name in names]
    options = ["-target:library", "-warnaserror:CS8509", f"-out:{VERDICTS / 'csharp.dll'}"]
    return ["dotnet", compiler, *options, *references, *sources(folder, "*.cs")]


COMPILERS: dict[str, Callable[[Path], Command]] = {
    "python": mypy,
    "typescript": tsc,
    "go": lambda _folder: [go_errors()],
    "java": javac,
    "rust": cargo,
    "csharp": roslyn,
}


def write(project: Project, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for path, text in project.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def rejected(language: str, project: Project, scratch: Path) -> set[Line]:
    """The lines with an error."""
    verdict = VERDICTS / hashlib.sha256(json.dumps([language, project], sort_keys=True).encode()).hexdigest()
    if not verdict.exists():
        VERDICTS.mkdir(parents=True, exist_ok=True)
        folder = scratch / "compiled"
        write(project, folder)
        done = subprocess.run(COMPILERS[language](folder), cwd=folder, capture_output=True, text=True, check=False)
        output = done.stdout + done.stderr
        if done.returncode != 0 and not ERROR.search(output):
            raise SystemExit(f"the compiler of {language} failed:\n{output}")
        verdict.write_text(output)
    return {(path, int(line)) for path, line in ERROR.findall(verdict.read_text())}


def index(binary: Path, project: Project, scratch: Path) -> str:
    """Builds the project into the scratch folder's store, and gives the id of its index."""
    write(project, scratch / "indexed")
    built = json.loads(run(scratch / "indexed", binary, "--store", scratch / "store", "build", "--json"))
    return str(built["index"])


def broken(binary: Path, base: str, project: Project, scratch: Path) -> set[Line]:
    """The lines of the project that sdl calls broken, compared with the index `base`."""
    head = index(binary, project, scratch)
    pack = json.loads(run(scratch, binary, "--store", scratch / "store", "delta", base, head, "--format", "json"))
    return {(use["file"], use["line"]) for use in pack["brokenReferences"]}


def text_of(line: Line, project: Project) -> str:
    return project[line[0]].split("\n")[line[1] - 1]


def follows_from_import(line: Line, errors: set[Line], project: Project) -> bool:
    """Whether the line uses a name from a rejected import of its file. Compilers blame only the import."""
    words = set(re.findall(r"\w+", text_of(line, project)))
    for error in errors:
        if error[0] == line[0] and (imported := IMPORT.match(text_of(error, project))):
            if words & set(re.findall(r"\w+", imported[1] or imported[2] or "")):
                return True
    return False
