"""Runs the shell steps of the GitHub Action against a local remote and a mock API."""

import json
import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

ACTION = Path(__file__).parents[2] / ".github/actions/delta"


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.test", *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def commit(folder, path, text):
    (folder / path).write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "change")
    return git(folder, "rev-parse", "HEAD")


class Api(BaseHTTPRequestHandler):
    def handle_one(self):
        comments, status, reply = self.server.comments, 200, {}
        assert self.headers["Authorization"] == "Bearer secret"
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if listing := re.fullmatch(r"/repos/o/r/issues/7/comments\?per_page=100&page=(\d+)", self.path):
            reply = comments[(int(listing[1]) - 1) * 100 :][:100]
        elif self.server.is_read_only:
            status = 403
        elif (self.command, self.path) == ("POST", "/repos/o/r/issues/7/comments"):
            comments.append({"id": len(comments), "user": {"type": "Bot"}, **body})
        else:
            comments[int(self.path.removeprefix("/repos/o/r/issues/comments/"))].update(body)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = handle_one


@pytest.fixture
def api():
    server = HTTPServer(("127.0.0.1", 0), Api)
    server.comments = [{"id": n, "user": {"type": "User"}, "body": "<!-- sdl delta -->\nMine."} for n in range(120)]
    server.is_read_only = False
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


class Runner:
    """As much of a GitHub runner as the action needs."""

    def __init__(self, root, sdl, api):
        self.root, self.sdl, self.api, self.caches, self.jobs = root, sdl, api, {}, 0
        self.remote = root / "remote"
        self.remote.mkdir()
        git(self.remote, "init", "-q", "-b", "main")

    def evaluate(self, expression):
        python = re.sub(r"[a-z][\w.-]*\.[\w-]+", lambda name: repr(self.context.get(name[0], "")), expression)
        return eval(python.replace("&&", " and ").replace("||", " or "))

    def fill(self, values):
        filled = {key: re.sub(r"\$\{\{(.*?)\}\}", lambda m: self.evaluate(m[1]), text) for key, text in values.items()}
        return filled

    def use(self, action, inputs):
        if action.startswith("actions/cache/save@"):
            self.caches[inputs["key"]] = Path(inputs["path"])
        elif action.startswith("actions/cache/restore@") and inputs["key"] in self.caches:
            shutil.copytree(self.caches[inputs["key"]], inputs["path"])
        elif action.startswith("actions/upload-artifact@"):
            self.artifact = Path(inputs["path"])

    def job(self, ref, event, **inputs):
        """Checks out `ref` at depth 1, as actions/checkout does. Returns the log and whether the job passed."""
        self.jobs += 1
        temp, workspace = self.root / f"temp{self.jobs}", self.root / f"workspace{self.jobs}"
        for folder in (temp, workspace):
            folder.mkdir()
        git(workspace, "init", "-q")
        git(workspace, "remote", "add", "origin", self.remote.as_uri())
        git(workspace, "fetch", "-q", "--depth=1", "origin", ref)
        git(workspace, "checkout", "-q", "FETCH_HEAD")
        self.context = {
            "github.token": "secret",
            "github.sha": git(workspace, "rev-parse", "HEAD"),
            "runner.temp": str(temp),
        }
        self.context |= {f"github.event.pull_request.{key}": value for key, value in event.items()}
        action = yaml.safe_load((ACTION / "action.yml").read_text())
        inputs = self.fill({name: about["default"] for name, about in action["inputs"].items()}) | inputs
        self.context |= {f"inputs.{name}": value for name, value in (inputs | {"sdl": self.sdl}).items()}
        self.summary, log = temp / "summary", ""
        for number, step in enumerate(action["runs"]["steps"]):
            if not self.evaluate(step.get("if", "True")):
                continue
            if "uses" in step:
                self.use(step["uses"], self.fill(step["with"]))
                continue
            output = temp / f"output{number}"
            output.touch()
            environment = os.environ | self.fill(step["env"])
            environment |= {
                "GITHUB_ACTION_PATH": str(ACTION),
                "GITHUB_API_URL": f"http://127.0.0.1:{self.api.server_port}",
                "GITHUB_OUTPUT": str(output),
                "GITHUB_REPOSITORY": "o/r",
                "GITHUB_STEP_SUMMARY": str(self.summary),
                "RUNNER_TEMP": str(temp),
                "no_proxy": "127.0.0.1",
            }
            command = ["bash", "-eo", "pipefail", "-c", step["run"]]
            done = subprocess.run(command, cwd=workspace, env=environment, capture_output=True, text=True)
            log += done.stdout + done.stderr
            if done.returncode:
                return log, False
            outputs = (line.split("=", 1) for line in output.read_text().splitlines())
            self.context |= {f"steps.{step.get('id')}.outputs.{name}": value for name, value in outputs}
        return log, True

    def pull_request(self, text):
        """Like a fork's, its commits are only under refs/pull. The base branch has moved on since."""
        git(self.remote, "checkout", "-q", "--detach", self.fork_point)
        commit(self.remote, "notes.md", text)
        head = commit(self.remote, "a.py", text)
        git(self.remote, "update-ref", "refs/pull/7/head", head)
        git(self.remote, "merge", "-q", "--no-edit", "main")
        git(self.remote, "update-ref", "refs/pull/7/merge", "HEAD")
        git(self.remote, "checkout", "-q", "main")
        return {"number": "7", "head.sha": head, "base.sha": git(self.remote, "rev-parse", "main")}


@pytest.fixture
def runner(tmp_path, sdl, api):
    runner = Runner(tmp_path, sdl, api)
    commit(runner.remote, "b.py", "import a\ndef g(): a.f()\n")
    runner.fork_point = commit(runner.remote, "a.py", "def f(): pass\n")
    assert runner.job("main", {})[1]
    for number in range(40):
        commit(runner.remote, "later.py", f"def on_main(): return {number}\n")
    return runner


def test_one_comment_follows_the_pull_request(runner, api):
    log, passed = runner.job("refs/pull/7/merge", runner.pull_request("def h(): pass\n"), **{"fail-on": "high"})
    assert not passed
    assert "::error file=b.py,line=2" in log
    assert "(1 parsed now)" in log and "indexing" not in log, "the base comes from the cache"
    assert api.comments[120]["body"].endswith(runner.summary.read_text())
    assert "high risk" in api.comments[120]["body"] and "on_main" not in api.comments[120]["body"]
    assert {"delta.json", "delta.md", "delta.sarif", "store"} == {path.name for path in runner.artifact.iterdir()}

    log, passed = runner.job("refs/pull/7/merge", runner.pull_request("def f(): return 1\n"), **{"fail-on": "high"})
    assert passed, log
    assert runner.context["steps.report.outputs.risk"] == "low"
    assert len(api.comments) == 121 and "low risk" in api.comments[120]["body"]
    assert api.comments[0]["body"].endswith("Mine.")


def test_a_read_only_token_leaves_the_report_in_the_summary(runner, api):
    api.is_read_only = True
    runner.caches.clear()
    log, passed = runner.job("refs/pull/7/merge", runner.pull_request("def h(): pass\n"))
    assert passed and "cannot comment" in log
    assert "Broken references" in runner.summary.read_text()
