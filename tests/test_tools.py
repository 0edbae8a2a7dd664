"""Other programs of the Jupyter family, with gpnb as their kernel."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import nbformat
import papermill
import pexpect
from frontend import ROOT, TIMEOUT
from nbclient import NotebookClient


def test_go_run_registers_a_program_that_stays(gpnb):
    assert gpnb.is_relative_to(os.environ["JUPYTER_DATA_DIR"])


def test_sys_prefix_is_the_active_environment(gpnb, tmp_path):
    venv.create(tmp_path, symlinks=True)
    environment = os.environ | {"PATH": str(tmp_path / "bin")}
    subprocess.run([gpnb, "install", "--sys-prefix"], env=environment, check=True)
    assert (tmp_path / "share/jupyter/kernels/gpnb/kernel.json").exists()


def test_console():
    command = ["-m", "jupyter_console", "--kernel", "gpnb"]
    environment = os.environ | {"TERM": "dumb", "PROMPT_TOOLKIT_NO_CPR": "1"}
    console = pexpect.spawn(sys.executable, command, env=environment, timeout=TIMEOUT)
    try:
        console.expect_exact("In [1]")
        console.sendline("6 * 7 * 101")
        console.expect_exact("4242")
    finally:
        console.terminate(force=True)


def run_papermill(directory, *flags, environment=None):
    cells = [
        nbformat.v4.new_code_cell('n, label := 1, "default"', metadata={"tags": ["parameters"]}),
        nbformat.v4.new_code_cell("fmt.Print(n*2, label)"),
    ]
    spec = {"name": "gpnb", "display_name": "Go", "language": "go"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": spec})
    nbformat.write(notebook, directory / "in.ipynb")
    command = [sys.executable, "-m", "papermill", "in.ipynb", "out.ipynb", *flags]
    subprocess.run(command, cwd=directory, env=environment, check=True, timeout=TIMEOUT)
    return nbformat.read(directory / "out.ipynb", 4).cells[-1].outputs[0].text


def test_papermill_writes_go_once_gpnb_is_installed_beside_it(gpnb, tmp_path):
    site = tmp_path / "lib/python3/site-packages"
    site.mkdir(parents=True)
    (site / "papermill").symlink_to(Path(papermill.__file__).parent)
    subprocess.run([gpnb, "install", "--prefix", tmp_path], check=True)
    parameters = {"n": 2.25, "label": {'é"😀\n': [[1], [2.5]], "b": None, "c": True}}
    flags = ["-y", json.dumps(parameters, ensure_ascii=False)]
    printed = run_papermill(tmp_path, *flags, environment=os.environ | {"PYTHONPATH": str(site)})
    assert printed == '4.5 map[b:<nil> c:true é"😀\n:[[1] [2.5]]]'


def test_plain_papermill_writes_scalars_as_csharp(tmp_path):
    flags = ["-l", ".net-csharp", "-p", "n", "21", "-p", "label", "x"]
    assert run_papermill(tmp_path, *flags) == "42x"


def text_outputs(cell):
    """What a cell shows, however its text was cut into messages."""
    shown = ""
    for output in cell.get("outputs", []):
        if output.output_type == "stream":
            shown += output.text
        elif output.output_type == "error":
            shown += f"[{output.evalue}]"
        elif "text/plain" in output.data:  # only a live kernel adds widgets and their stand-ins
            forms = sorted(form for form in output.data if "widget" not in form)
            shown += f"{forms}{output.data['text/plain']}"
    return shown


def test_a_notebook_runs_alike_in_nbclient_and_gpnb(gpnb, tmp_path):
    path = ROOT / "notebooks/01-regression.ipynb"  # the Go tests check all of the course
    with subprocess.Popen([gpnb, "run", path, "-o", tmp_path / path.name]) as run:
        resources = {"metadata": {"path": path.parent}}
        theirs = NotebookClient(nbformat.read(path, 4), resources=resources).execute()
    assert run.returncode == 0
    ours = nbformat.reads((tmp_path / path.name).read_text(), 4)
    nbformat.validate(json.loads((tmp_path / path.name).read_text()))
    assert any(text_outputs(cell) for cell in ours.cells)
    for our, their in zip(ours.cells, theirs.cells, strict=True):
        assert (our.id, our.get("execution_count")) == (their.id, their.get("execution_count"))
        assert text_outputs(our) == text_outputs(their), our.source
