"""Uses what scripts/test-release.sh has built as a new user would: with no Go and an empty home.

The file's name keeps it out of `make test`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

BUILT = Path(os.environ["GPNB_RELEASE"])
JUPYTER = Path(sys.executable).parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def unpacked():
    (archive,) = BUILT.glob("dist/*.tar.gz")
    assert run("sha256sum", "--check", "SHA256SUMS", cwd=archive.parent) == f"{archive.name}: OK\n"
    run("tar", "-xf", archive, "-C", BUILT)
    return BUILT / archive.name.removesuffix(".tar.gz")


def test_the_archive_is_static_and_carries_its_licences(unpacked):
    headers = (unpacked / "gpnb").read_bytes()[:8192]
    assert headers.startswith(b"\x7fELF")
    assert b"/ld-" not in headers  # a dynamic program names its loader there
    assert "the gpnb authors" in (unpacked / "LICENSE").read_text()
    notices = (unpacked / "THIRD-PARTY-LICENSES.txt").read_text()
    code, fonts, data = ["Go: LICENSE", "Apache License"], ["SIL OPEN", "Bigelow"], ["Keeling"]
    for part in code + fonts + data:
        assert part in notices


def test_builds_name_themselves(unpacked):
    assert unpacked.name.split("_")[1] in run(unpacked / "gpnb", "--version")
    commit = run("git", "rev-parse", "HEAD", cwd=BUILT / "gpnb")[:12]
    assert f"commit {commit}" in run(BUILT / "installed/gpnb", "--version")


@pytest.mark.parametrize("source", ["archive", "git"])
def test_a_new_user_takes_the_tour(source, unpacked, tmp_path):
    program = (unpacked if source == "archive" else BUILT / "installed") / "gpnb"
    home, tools = tmp_path / "home", tmp_path / "tools"
    home.mkdir()
    tools.mkdir()
    assert not (JUPYTER / "go").exists()
    # tests/browser opens the real one. Here it only has to be handed the course.
    (tools / "jupyter-lab").write_text("#!/bin/sh\n")
    (tools / "jupyter-lab").chmod(0o755)
    environment = {"HOME": home, "PATH": f"{tools}:{JUPYTER}", "TMPDIR": tools}

    def user(*command):
        return run(*command, cwd=home, env=environment)

    user(program, "install")
    spec = json.loads((home / ".local/share/jupyter/kernels/gpnb/kernel.json").read_text())
    assert Path(spec["argv"][0]).samefile(program)

    user(program, "lab", "--course")
    tour = home / "gpnb-course/00-tour.ipynb"
    stored = tour.read_text()
    user("jupyter-execute", "--inplace", tour)  # nbclient's command
    cells = [c for c in json.loads(tour.read_text())["cells"] if c["cell_type"] == "code"]
    assert all(c["outputs"] and c["metadata"]["execution"] for c in cells)
    assert tour.read_text().count('"image/png": "') == stored.count('"image/png": "') > 0
    assert "as stored" in user(program, "run", "--check", tour)

    user(program, "uninstall")
    assert not any((home / ".local/share/jupyter/kernels").iterdir())


def test_another_module_fits_a_model():
    assert run(BUILT / "module/readings", env={}) == "mean 0.95, variance 0.21\n"
