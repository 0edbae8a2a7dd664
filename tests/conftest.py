"""Builds gpnb and registers it in a scratch Jupyter directory."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from frontend import ROOT, started


@pytest.fixture(scope="session", autouse=True)
def gpnb():
    # Not pytest's own directory, whose path is too long for an ipc socket.
    with tempfile.TemporaryDirectory() as home:
        for name in ["JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_PATH", "IPYTHONDIR"]:
            os.environ[name] = home
        program = Path(home, "gpnb")
        subprocess.run(["go", "build", "-o", program, "./cmd/gpnb"], cwd=ROOT, check=True)
        subprocess.run([program, "install"], check=True)
        yield program


@pytest.fixture
def kernel():
    with started() as kernel:
        yield kernel
