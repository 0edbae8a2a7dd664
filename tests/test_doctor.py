"""gpnb doctor, against a real Jupyter."""

import os
import subprocess
import sys
from pathlib import Path

from frontend import TIMEOUT


def doctor(gpnb, **variables):
    environment = os.environ | {"PATH": str(Path(sys.executable).parent)} | variables
    done = subprocess.run(
        [gpnb, "doctor"], env=environment, capture_output=True, text=True, timeout=TIMEOUT
    )
    return done.returncode, done.stdout


def test_a_working_kernel_runs_a_cell(gpnb):
    code, report = doctor(gpnb)
    assert code == 0
    assert "It runs this build" in report
    assert "ran a cell" in report


def test_a_setting_that_hides_the_kernel_is_found(gpnb, tmp_path):
    (tmp_path / "jupyter_config.py").write_text("c.KernelSpecManager.allowed_kernelspecs = {'r'}")
    code, report = doctor(gpnb, JUPYTER_CONFIG_DIR=str(tmp_path))
    assert code == 1
    assert "allowed_kernelspecs" in report
    assert str(tmp_path) in report
