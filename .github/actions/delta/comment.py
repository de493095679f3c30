"""Keep one comment on a pull request equal to the report in the file that is given."""

import itertools
import json
import os
import sys
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

MARKER = "<!-- sdl delta -->\n"
PAGE_SIZE = 100


def api(method: str, path: str, body: str | None = None) -> Any:
    request = urllib.request.Request(
        f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/issues/{path}",
        data=json.dumps({"body": body}).encode() if body else None,
        headers={
            "Authorization": f"Bearer {os.environ['TOKEN']}",
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
        },
        method=method,
    )
    with urllib.request.urlopen(request, timeout=30) as response:
        return json.load(response)


def publish(body: str) -> None:
    comments = f"{os.environ['PULL_REQUEST']}/comments"
    for page in itertools.count(1):
        found = api("GET", f"{comments}?per_page={PAGE_SIZE}&page={page}")
        for comment in found:
            # A person can paste the marker too, and their comment is not ours to replace.
            if comment["body"].startswith(MARKER) and comment["user"]["type"] == "Bot":
                api("PATCH", f"comments/{comment['id']}", body)
                return
        if len(found) < PAGE_SIZE:
            break
    api("POST", comments, body)


if __name__ == "__main__":
    try:
        publish(MARKER + Path(sys.argv[1]).read_text(encoding="utf-8"))
    except urllib.error.HTTPError as error:
        if error.code not in {403, 404}:
            raise SystemExit(f"::error::Cannot comment: GitHub answered {error.code} {error.reason}.") from error
        print("::notice::The token cannot comment, as is usual for a fork. The report is in the job summary.")
