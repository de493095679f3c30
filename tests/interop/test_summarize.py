"""`sdl summarize` against a mock endpoint on loopback, which can fail in the ways that real ones do."""

import email.utils
import json
import os
import re
import shutil
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-test-0123456789"
SHOP = """
def documented():
    "Has its own words."
    return rounded(1) + lonely(1)

def rounded(amount):
    password = "hunter2hunter2"
    return amount.round()

def lonely(amount):
    return -amount

class Till:
    def total(self):
        return rounded(2)

    def tax(self):
        return rounded(3) + self.total() + lonely(4)
"""


class Mock(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        name = re.search(r"`(\S+)` do\?$", body["messages"][-1]["content"])[1]
        with server.lock:
            server.asked.append({"name": name, "body": body, "key": self.headers["Authorization"], "at": time.time()})
            fault = server.faults.pop(0) if server.faults else None
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
        time.sleep(server.delay)
        if fault == "hang":
            server.hanging.set()
            return server.ended.wait()
        with server.lock:
            server.busy -= 1
        answer = {"choices": [{"message": {"content": f"Handles {name}. More."}}]}
        status, headers, reply = fault or (200, {}, answer | {"usage": {"prompt_tokens": 100, "completion_tokens": 10}})
        self.send_response(status if self.path == "/v1/chat/completions" else 404)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def mock():
    with ThreadingHTTPServer(("127.0.0.1", 0), Mock) as server:
        vars(server).update(asked=[], faults=[], busy=0, busiest=0, delay=0, lock=threading.Lock())
        vars(server).update(hanging=threading.Event(), ended=threading.Event())
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.ended.set()
        server.shutdown()


class Shop:
    def __init__(self, sdl, folder, mock):
        self.sdl, self.folder = sdl, folder
        endpoint = f"http://127.0.0.1:{mock.server_port}/v1/"
        self.env = os.environ | {"SDL_LLM_ENDPOINT": endpoint, "SDL_LLM_MODEL": "small", "SDL_LLM_API_KEY": KEY}

    def run(self, *arguments):
        return subprocess.run([self.sdl, *arguments], cwd=self.folder, env=self.env, capture_output=True, text=True)

    def json(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def refusal(self, *arguments):
        done = self.run(*arguments)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr

    def build(self, code, path="shop.py"):
        (self.folder / path).write_text(code)
        return self.json("build")

    def summary(self, symbol):
        return self.json("card", symbol)["card"].get("summary")


@pytest.fixture
def shop(sdl, tmp_path, mock):
    shop = Shop(sdl, tmp_path, mock)
    shop.build(SHOP)
    return shop


def names(mock):
    return [request["name"] for request in mock.asked]


def test_a_dry_run_gives_the_cost_and_sends_nothing(shop, mock):
    plan = shop.json("summarize", "--dry-run", "--input-price", "2", "--output-price", "10")
    assert (plan["requests"], plan["symbols"][:2]) == (5, ["shop.py:rounded", "shop.py:lonely"])
    assert plan["cost"] == pytest.approx((plan["tokens"]["input"] * 2 + plan["tokens"]["output"] * 10) / 1e6)
    assert plan["cost"] > 0 and mock.asked == []


def test_summaries_are_a_layer_and_say_where_they_are_from(shop, mock):
    index = shop.json("build")["index"]
    report = shop.json("summarize")
    assert (report["index"], report["summarized"], report["tokens"]) == (index, 5, {"input": 500, "output": 50})
    card = shop.json("card", "rounded")["card"]
    assert (card["summary"], card["summarySource"], card["summaryModel"]) == ("Handles rounded.", "llm", "small")
    assert shop.summary("documented") == "Has its own words."
    assert {request["key"] for request in mock.asked} == {f"Bearer {KEY}"}
    assert "hunter2" not in json.dumps(mock.asked)
    shop.run("export", "shop.sdl")
    assert shop.json("card", "rounded", "--index", "shop.sdl")["card"] == card
    assert shop.json("verify")["damaged"] == []


def test_an_edit_hides_one_summary_and_costs_one_request(shop, mock):
    shop.json("summarize")
    shop.build("\n\n" + SHOP.replace("rounded(2)", "rounded(20)"))
    assert (shop.summary("total"), shop.summary("Till")) == (None, "Handles Till.")
    assert shop.json("summarize")["requests"] == 1
    assert (names(mock)[5:], shop.summary("total")) == (["Till.total"], "Handles Till.total.")

    shop.build(SHOP + "\n    def open(self):\n        'Opens it.'\n")
    assert shop.summary("Till") is None
    shop.json("gc", "--keep", "1")
    (shop.folder / "shop.py").unlink()
    shop.build(SHOP, "moved.py")
    assert (shop.summary("total"), shop.json("summarize")["requests"]) == ("Handles Till.total.", 0)
    assert shop.json("summarize", "--model", "large")["requests"] == 0
    assert shop.json("summarize", "--model", "large", "--replace")["requests"] == 5
    assert shop.json("summarize", "--replace")["requests"] == 0
    shop.json("build")
    assert shop.json("card", "total")["card"]["summaryModel"] == "small"


def test_an_index_without_summaries_takes_none_away(shop, mock, tmp_path_factory):
    remote, plain, reader = (tmp_path_factory.mktemp(name) for name in ("remote", "plain", "reader"))
    shop.json("summarize")
    shop.json("push", remote)
    shutil.rmtree(shop.folder / ".sdl")
    shop.json("--store", plain, "build")
    shop.json("--store", plain, "push", remote)
    shop.json("--store", reader, "pull", remote)
    (shop.folder / "shop.py").write_text(SHOP.replace("-amount", "+amount"))
    shop.json("--store", plain, "build")
    shop.json("--store", reader, "pull", plain)
    assert shop.json("--store", reader, "card", "rounded")["card"]["summary"] == "Handles rounded."
    assert shop.json("--store", reader, "card", "lonely")["card"]["summarySource"] == "none"
    assert shop.json("--store", reader, "summarize")["requests"] == 1


def test_a_reply_that_is_cut_off_is_no_summary_and_is_not_bought_again(shop, mock):
    mock.faults = [
        (200, {}, {"choices": [{"message": {"content": text}, "finish_reason": "length"}]})
        for text in ("Calls amount.round and", "Negates it. And th")
    ]
    assert shop.json("summarize", "--concurrency", "1")["remaining"] == 1
    assert (shop.summary("rounded"), shop.summary("lonely")) == (None, "Negates it.")
    again = shop.json("summarize")
    assert (again["requests"], again["failedBefore"]) == (0, 1)
    assert shop.json("summarize", "--max-output-tokens", "200")["symbols"] == ["shop.py:rounded"]


def test_a_budget_is_never_passed_and_goes_to_the_most_used(shop, mock):
    report = shop.json("summarize", "--max-cost", "0.0006", "--input-price", "1", "--output-price", "1")
    assert report["stoppedByBudget"] and 0 < report["cost"] <= 0.0006
    assert names(mock) == ["rounded", "lonely"]
    assert shop.json("summarize", "--max-tokens", "10")["requests"] == 0
    assert shop.json("summarize", "--max-symbols", "1")["symbols"] == ["shop.py:Till.total"]
    assert "--input-price" in shop.refusal("summarize", "--max-cost", "1")


def test_concurrency_is_bounded(shop, mock):
    mock.delay = 0.2
    shop.json("summarize", "--concurrency", "2")
    assert mock.busiest == 2


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(shop, mock, as_date):
    until = int(time.time()) + 3
    mock.faults = [(429, {"Retry-After": email.utils.formatdate(until, usegmt=True) if as_date else "1"}, {})]
    assert shop.json("summarize", "--concurrency", "1")["summarized"] == 5
    assert mock.asked[1]["at"] >= (until if as_date else mock.asked[0]["at"] + 1)
    assert names(mock)[:2] == ["rounded", "rounded"]


def test_passing_faults_are_retried_and_a_refusal_costs_one_symbol(shop, mock):
    strict = {"error": {"message": "Use 'max_completion_tokens' instead."}}
    mock.faults = [(500, {}, {}), (200, {}, "<html>"), (400, {}, strict), (400, {}, {"error": {"message": "too long"}})]
    report = shop.json("summarize", "--concurrency", "1")
    assert (report["summarized"], report["remaining"]) == (4, 1)
    assert report["failures"] == [{"symbol": "shop.py:rounded", "reason": "400 Bad Request: too long"}]
    assert "max_tokens" not in mock.asked[-1]["body"]


def test_fields_that_the_model_refuses_are_left_out_one_by_one(shop, mock):
    complaints = ["`temperature` is deprecated for this model", "unknown field `max_tokens`"]
    mock.faults = [(400, {}, {"error": {"message": complaint}}) for complaint in complaints]
    report = shop.json("summarize", "--concurrency", "1")
    assert (report["summarized"], report["failures"]) == (5, [])
    fields = [sorted(set(asked["body"]) - {"model", "messages"}) for asked in mock.asked]
    assert fields == [["max_tokens", "temperature"], ["max_tokens"], *[["max_completion_tokens"]] * 5]


def test_a_killed_run_resumes_without_paying_twice(shop, mock):
    mock.faults = [None, None, "hang"]
    with subprocess.Popen([shop.sdl, "summarize", "--concurrency", "1"], cwd=shop.folder, env=shop.env) as first:
        assert mock.hanging.wait(60)
        assert "another `sdl summarize` is running" in shop.refusal("summarize")
        first.kill()
    with (shop.folder / ".sdl/summaries.jsonl").open("a") as journal:
        journal.write('\n{"name":"cut sh')
    report = shop.json("summarize")
    assert (report["reused"], report["requests"], shop.summary("rounded")) == (2, 3, "Handles rounded.")
    assert shop.json("summarize", "--dry-run")["requests"] == 0


def test_the_key_reaches_no_message_or_file(shop, mock):
    echo = {"choices": [{"message": {"content": f"Uses {KEY} here."}}]}
    mock.faults = [(200, {}, echo), (401, {}, {"error": {"message": f"Wrong key: {KEY}"}})]
    message = shop.refusal("summarize", "--concurrency", "1")
    assert "401" in message and "SDL_LLM_API_KEY" in message and KEY not in message
    assert shop.summary("rounded") == "Uses … here."
    assert not any(KEY.encode() in file.read_bytes() for file in shop.folder.rglob("*") if file.is_file())
    assert KEY not in shop.run("summarize", "--help").stdout


def test_a_run_that_cannot_succeed_stops_at_once(shop, mock):
    elsewhere = {"Location": f"http://127.0.0.1:{mock.server_port}/v1/chat/completions"}
    for fault, words in [
        ((429, {}, {"error": {"code": "insufficient_quota"}}), "add credit"),
        ((429, {"Retry-After": "86400"}, {}), "pause of 86400 s"),
        ((307, elsewhere, {}), "base URL"),
    ]:
        mock.faults, mock.asked = [fault], []
        assert words in shop.refusal("summarize", "--concurrency", "1")
        assert len(mock.asked) == 1
    assert "http://" in shop.refusal("summarize", "--endpoint", "localhost:8080")


def test_a_repository_cannot_name_the_endpoint(shop, mock):
    (shop.folder / "sdl.toml").write_text(f"endpoint = '{shop.env.pop('SDL_LLM_ENDPOINT')}'\n")
    assert "--endpoint" in shop.refusal("summarize")
    assert "endpoint" in shop.refusal("build")
