"""Takes the manual's picture of JupyterLab.

Usage: screenshot.py PATH_TO_GPNB OUT.png [Light|Dark]
"""

import sys
import tempfile
from pathlib import Path

import nbformat
from lab import NOTEBOOK, opened

NAME = "airline.ipynb"
CELLS = [
    """air := gp.Data("airline")
year, passengers := air.Col("year"), air.Col("passengers")
m := gp.Fit("se + se*periodic(p) + noise", year, passengers)
m.Predict([]float64{1961, 1961.5, 1962})""",
    """gp.Explore("se + se*periodic(p) + noise", year, passengers, gp.Range(1949, 1965))""",
]


def main(gpnb: str, out: str, theme: str = "Light") -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        opened(Path(gpnb).resolve(), Path(scratch), width=1180, height=726, scale=1.5) as lab,
    ):
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(code) for code in CELLS],
            metadata={"kernelspec": {"name": "gpnb", "display_name": "Go (gpnb)"}},
        )
        nbformat.write(notebook, lab.directory / NAME)
        lab.theme(f"JupyterLab {theme}")
        lab.command("statusbar:toggle")
        lab.command("application:toggle-left-area")
        lab.open(NAME)
        lab.run_all()
        lab.until(lambda: lab.find(".gpnb-panel img").get_property("naturalWidth"))
        lab.save()
        lab.idle()
        lab.reveal(lab.all(f"{NOTEBOOK} .jp-Cell")[0])
        lab.browser.save_screenshot(out)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
