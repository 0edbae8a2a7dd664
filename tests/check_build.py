"""gpnb build, and its kernel. This compiles SQLite, so make test-build runs it apart."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from frontend import ROOT, started

DRIVER = "github.com/glebarez/go-sqlite"
VERSION = "v1.23.0"


def run(*command, cwd=None, ok=True):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1200,
    )
    assert (done.returncode == 0) == ok, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def built(gpnb, tmp_path_factory):
    """A gpnb with a folder and a module, which is the kernel "mine"."""
    folder = tmp_path_factory.mktemp("a user's files")
    shutil.copytree(ROOT / "tests/testdata/lab", folder / "lab")
    run(gpnb, "build", "--with", "./lab", "--with", f"{DRIVER}@{VERSION}", "-o", "mine", cwd=folder)
    run(folder / "mine", "install", "--name", "mine")
    return folder / "mine"


@pytest.fixture
def mine(built):
    with started(name="mine") as kernel:
        assert kernel.run('import "local/lab"').reply["status"] == "ok"
        yield kernel


def test_a_database_is_queried_and_fitted(mine, tmp_path):
    with closing(sqlite3.connect(tmp_path / "doses.db")) as db, db:
        db.execute("create table doses (dose, effect)")
        rows = [(x, 2 * x + 0.1 * (-1) ** x) for x in range(30)]
        db.executemany("insert into doses values (?, ?)", rows)
    cell = mine.run(f"""
        import ("database/sql"; _ "{DRIVER}")
        db := sql.Open("sqlite", {json.dumps(str(tmp_path / "doses.db"))})
        rows := db.QueryContext("select dose, effect from doses where dose < ?", 20)
        var x, y []float64
        for rows.Next() {{
            var dose, effect float64
            rows.Scan(&dose, &effect)
            x, y = append(x, dose), append(y, effect)
        }}
        gp.Fit("linear+noise", x, y).Predict(25).Mean[0]""")
    assert float(cell.text) == pytest.approx(50, abs=0.2)
    assert mine.run("len(x)").text == "20"


def test_a_compiled_term_fits_as_the_built_in_one(mine):
    mine.run("x, y := []float64{0, 1, 2, 4, 5}, []float64{1, 3, 2, 5, 4}")
    ours, theirs = (
        float(mine.run(f'gp.Fit("{term}(l=2,sf=1)+noise(sn=1)", x, y, lab.OU).LogEvidence()').text)
        for term in ["ou", "matern12"]
    )
    assert ours == pytest.approx(theirs, rel=1e-9)


def test_added_names_complete_and_have_help(mine):
    assert "Third" in mine.reply(mine.client.complete("lab.Th"))["matches"]
    help = mine.reply(mine.client.inspect("lab.Third"))["data"]["text/plain"]
    assert "Third panics on a short slice." in help
    assert f"Added to this gpnb: {DRIVER}" in mine.run("%help").text


def test_types_and_generics(mine):
    for code, want in {
        "lab.Config{Steps: 3}.Steps": "3",
        'import "net/netip"\nlab.Host() == netip.IPv6Loopback()': "true",
        "lab.Mean([]float64{1, 2})": "1.5",
        'var s lab.Stack[string]\ns.Push("a")': "1",
        "var l []lab.Link[int8]\nl = lab.Links()\nl[0].Next = &l[0]\nl[0].Next.Value": "7",
        'import (mine "local/lab/slices"; "slices")\nv := []int{1, 2}\n'
        "fmt.Sprint(mine.Max(v), slices.Max(v))": "1 2",
    }.items():
        assert mine.run(code).text == want
    assert "Mean[float32] is not built into gpnb" in mine.run("lab.Mean([]float32{1})").error
    assert "internal to its module" in mine.run('import "local/lab/internal/config"').error


def test_a_panic_names_the_users_file(mine, built):
    source = (built.parent / "lab/lab.go").resolve()
    assert f"at {source}:26, in lab.Third" in mine.run("lab.Third(nil)").error
    mine.run('t := gp.Data("co2")')
    fit = 'gp.Fit("broken+noise", t.Col("year"), t.Col("ppm"), lab.Broken)'
    assert "index out of range" in mine.run(fit).error
    assert mine.run("t.Len() > 0").text == "true"


def test_version_and_doctor_list_the_additions(gpnb, built):
    for report in [run(built, "version"), run(gpnb, "doctor", "--name", "mine")]:
        assert f"{DRIVER} {VERSION}" in report
        assert f"local/lab from {built.parent.resolve()}" in report
    assert "The kernel mine is registered" in run(built, "doctor")


def test_a_plain_gpnb_runs_a_notebook_in_its_own_kernel(gpnb, built, tmp_path):
    cell = {"cell_type": "code", "source": 'import "local/lab"\nlab.Third([]int{0, 0, 42})'}
    metadata = {"kernelspec": {"name": "mine", "language": "go"}}
    notebook = {"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    assert run(gpnb, "run", "a.ipynb", cwd=tmp_path).endswith("\n42\n")


def test_an_export_has_the_added_packages(gpnb, built, tmp_path):
    source = f"""import ("database/sql"; "local/lab"; _ "{DRIVER}")
        var n int
        sql.Open("sqlite", ":memory:").QueryRowContext("select 42").Scan(&n)
        lab.Third([]int{{0, 0, n}})"""
    cell = {"cell_type": "code", "source": source}
    metadata = {"kernelspec": {"name": "mine", "language": "go"}}
    notebook = {"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    run(gpnb, "export", "a.ipynb", "-o", "written", cwd=tmp_path)
    moved = (tmp_path / "written").rename(tmp_path / "moved")
    assert str(built.parent) not in (moved / "go.mod").read_text()
    assert run("go", "run", "-trimpath", ".", cwd=moved) == "42\n"

    later = built.parent / "lab/unbuilt.go"
    later.write_text("package lab\n")
    refusal = run(gpnb, "export", "a.ipynb", "-o", "written", cwd=tmp_path, ok=False)
    later.unlink()
    assert "lab has changed since this gpnb was built" in refusal


def test_it_runs_on_slurm(built, tmp_path):
    (tmp_path / "groups.go").write_text("""// %%
        import "local/lab"
        t := gp.Data("iris")
        x, y, by := t.Col("sepal_length"), t.Col("petal_length"), t.Col("species")
        here := gp.FitBy("se+noise", x, y, by).String()
        fmt.Println("same:", here == gp.FitBy("se+noise", x, y, by, gp.On("slurm")).String())
        _, err := gp.FitBy("ou+noise", x, y, by, lab.OU, gp.On("slurm"))
        fmt.Println(err)""")
    printed = run(ROOT / "scripts/test-slurm.sh", built, "run", "groups.go", cwd=tmp_path)
    assert "same: true" in printed
    assert 'the term "ou" is a Go function' in printed


def test_the_command_in_a_refusal_adds_a_package_and_keeps_the_rest(built, tmp_path):
    again = Path(shutil.copy(built, tmp_path / "a copy"))
    (built.parent / "lab/later.go").write_text("package lab\n\nconst Later = 42\n")
    (tmp_path / "cell.go").write_text(
        f'import ("hash/adler32"; "local/lab"; _ "{DRIVER}")\nlab.Later + adler32.Size'
    )
    refusal = run(again, "run", "cell.go", cwd=tmp_path, ok=False)
    command = next(line for line in refusal.splitlines() if " build " in line)
    assert f"{DRIVER} {VERSION}" in run("sh", "-c", command)
    assert run(again, "run", "cell.go", cwd=tmp_path) == "46\n"


def test_uninstall_leaves_the_plain_kernel(built, monkeypatch, tmp_path, gpnb):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))
    run(gpnb, "install")
    run(built, "install", "--name", "mine")
    run(built, "uninstall")
    assert os.listdir(tmp_path / "kernels") == ["gpnb"]
