"""Compares everyday models with lme4, glmmTMB, nlme, MASS and celerite2.

Usage: models.py PATH_TO_GPNB PATH_TO_TIMING_LARGE PATH_TO_RSCRIPT

Both sides fit the same file, and their estimates must agree. Times leave out
starting and reading. The real tables are in the folder that GPNB_DATA names.
"""

import csv
import json
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from large import MILLION, agree, best, gpnb, make_series

SLOPES = "-y Reaction --mean Days -c iid[Subject]+linear[Days](c=0)*iid[Subject]+noise"
TRIALS = "-y incidence --likelihood binomial --trials size --mean factor(period) -c iid[herd]"
KRIGING = "-y zinc --transform log --mean sqrt(dist) -c matern12[x,y]+noise"
RATE = "type+factor(year)+factor(period)+offset(log(service))"
EXPOSURE = f"-y incidents --likelihood poisson -c none --mean {RATE}"
SEIZURES = "-y y --likelihood negbin -c none --mean lbase+trt+lage+V4"
TOLERANCE = 1e-2


@dataclass
class Case:
    name: str  # in models.R
    file: str
    flags: str
    peer: str
    # gpnb integrates the coefficients out, as REML does. A peer that maximises them is only shown.
    same_estimator: bool = True


CASES = [
    Case("slopes", "sleepstudy.csv", SLOPES, "lmer"),
    Case("trials", "cbpp.csv", TRIALS, "glmmTMB"),
    Case("trials_ml", "cbpp.csv", TRIALS, "glmer", same_estimator=False),
    Case("kriging", "meuse.csv", KRIGING, "gls"),
    Case("exposure", "ships.csv", EXPOSURE, "glm"),
    Case("overdispersion", "epil.csv", SEIZURES, "glmmTMB"),
    Case("overdispersion_ml", "epil.csv", SEIZURES, "glm.nb", same_estimator=False),
]


def ours(case: Case, path: Path) -> dict[str, float]:
    command = [sys.argv[1], "fit", str(path), "--json", *shlex.split(case.flags)]
    fit = json.loads(subprocess.check_output(command))
    found: dict[str, float] = {"seconds": fit["seconds"], **fit["parameters"]}
    for c in fit["coefficients"]:
        found[c["name"]] = c["estimate"]
        found[c["name"] + " sd"] = c["sd"]
    return found


def compare(case: Case, path: Path, title: str) -> None:
    command = [sys.argv[3], str(Path(__file__).with_suffix(".R")), case.name, str(path)]
    theirs = json.loads(subprocess.check_output(command))
    found = ours(case, path)
    keys = [key for key in theirs if key != "seconds"]
    estimates = "; ".join(f"{key} {found[key]:.5g} / {theirs[key]:.5g}" for key in keys)
    row(title, found["seconds"], case.peer, theirs["seconds"], estimates)
    if case.same_estimator:
        for key in keys:
            agree(found[key], theirs[key], TOLERANCE)


def row(title: str, seconds: float, peer: str, theirs: float, estimates: str) -> None:
    print(f"| {title} | {seconds:.3f} | {peer} | {theirs:.3f} | {estimates} |", flush=True)


def copy_with_service(source: Path, path: Path) -> None:
    """Copies a table, less any ships that never sailed."""
    with source.open() as given, path.open("w") as kept:
        rows = csv.DictReader(given)
        out = csv.DictWriter(kept, rows.fieldnames or [])
        out.writeheader()
        out.writerows(r for r in rows if r.get("service") != "0")


def write_subjects(path: Path, subjects: int, days: int) -> None:
    rng = np.random.default_rng(1)
    subject = np.repeat(np.arange(subjects), days)
    day = rng.uniform(0, 10, len(subject))
    level, slope = rng.normal(250, 25, subjects), rng.normal(10, 6, subjects)
    y = level[subject] + slope[subject] * day + rng.normal(0, 25, len(subject))
    table = np.column_stack([y, day, subject])
    np.savetxt(path, table, "%.6g", ",", header="Reaction,Days,Subject", comments="")


def oscillators() -> None:
    import celerite2

    data = make_series(MILLION)
    for shapes in ([(300, 2.0)], [(300, 0.3)], [(300, 2.0), (40, 10.0)]):

        def evidence(shapes: list[tuple[int, float]] = shapes) -> float:
            terms = [celerite2.terms.SHOTerm(sigma=1, rho=p, Q=q) for p, q in shapes]
            process = celerite2.GaussianProcess(sum(terms[1:], terms[0]))
            process.compute(data[0], yerr=0.3)
            return float(process.log_likelihood(data[1]))

        covariance = "+".join(f"sho({p},{q:g},1)" for p, q in shapes)
        seconds, value = best(evidence)
        once = gpnb(sys.argv[2], "evidence", covariance + "+noise(0.3)", data)
        estimates = f"evidence {once['value']:.2f} / {value:.2f}"
        row(f"{covariance}, 1,000,000 rows", once["seconds"], "celerite2", seconds, estimates)
        agree(once["value"], value, 1e-8)


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    print("| Model | gpnb, s | Peer | Peer, s | Estimates, gpnb / peer |")
    print("|---|--:|---|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for case in CASES:
            source = Path(os.environ.get("GPNB_DATA", ""), case.file)
            if source.is_file():
                copy_with_service(source, path)
                compare(case, path, case.file)
            else:
                print(f"Skipped {case.file}, which is not in GPNB_DATA.", file=sys.stderr)
        write_subjects(path, 5000, 20)
        compare(CASES[0], path, "100,000 rows in 5,000 subjects")
    oscillators()


if __name__ == "__main__":
    main()
