"""The series of the M1 and M3 competitions, in two halves: one to learn on, and one to report."""

import csv
import gzip
import os
from dataclasses import dataclass, field
from pathlib import Path

SEASONS = {"monthly": 12, "quarterly": 4, "yearly": 1}


@dataclass
class Series:
    name: str
    period: str
    dates: list[str] = field(default_factory=list)
    y: list[float] = field(default_factory=list)
    horizon: int = 0  # the last so many rows are the test


def data_file(name: str) -> Path:
    return Path(os.environ.get("GPNB_DATA", ""), name)


def read(half: str) -> list[Series]:
    """Returns the half "learn", the first, third and so on in the file, or "report", the rest."""
    named: dict[str, Series] = {}
    with gzip.open(data_file("series.csv.gz"), "rt") as file:
        for row in csv.DictReader(file):
            series = named.setdefault(row["series"], Series(row["series"], row["period"]))
            series.dates.append(row["date"])
            series.y.append(float(row["y"]))
            series.horizon += int(row["test"])
    return list(named.values())[["learn", "report"].index(half) :: 2]
