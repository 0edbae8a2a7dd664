"""Registers gpnb in a scratch Jupyter directory, as a user of the source would."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from frontend import ROOT, started


@pytest.fixture(scope="session", autouse=True)
def gpnb():
    with tempfile.TemporaryDirectory() as home:
        for name in ["JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_PATH", "IPYTHONDIR"]:
            os.environ[name] = home
        subprocess.run(["go", "run", "./cmd/gpnb", "install"], cwd=ROOT, check=True)
        spec = json.loads(Path(home, "kernels/gpnb/kernel.json").read_text())
        yield Path(spec["argv"][0])


@pytest.fixture
def kernel():
    with started() as kernel:
        yield kernel
