import os
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = '''
class Till:
    def total(self, prices: list[int], tax: float = 0.2) -> float:
        """Adds up the prices."""
        return rounded(sum(prices) * (1 + tax))

def rounded(amount):
    return amount.round()
'''


@pytest.fixture(scope="session")
def sdl():
    return os.environ.get("SDL", str(Path(__file__).parents[2] / "target/debug/sdl"))


@pytest.fixture
def store(sdl, tmp_path):
    """A read-only store whose repository is gone."""
    repository, store = tmp_path / "repository", tmp_path / "store"
    repository.mkdir()
    (repository / "shop.py").write_text(SOURCE)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "start"]):
        subprocess.run(["git", *command], cwd=repository, check=True)
    subprocess.run([sdl, "--store", store, "build", "HEAD"], cwd=repository, check=True)
    shutil.rmtree(repository)
    subprocess.run(["chmod", "-R", "a-w", store], check=True)
    yield store
    subprocess.run(["chmod", "-R", "u+w", store], check=True)
