"""What a new user does first, in a real JupyterLab."""

import json
import re
import shutil

import nbformat
import pytest
from frontend import ROOT
from lab import NOTEBOOK, opened
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from selenium.webdriver import Keys

TOUR = "00-tour.ipynb"
VIEW = ".jp-OutputArea-output.lm-Panel"
LONG_FIT = 'gp.Fit("se + noise", rand.Perm(300), rand.Perm(300), gp.Draws(20000))'


@pytest.fixture(scope="module")
def lab(gpnb, tmp_path_factory):
    with opened(gpnb, tmp_path_factory.mktemp("lab")) as lab:
        yield lab


def test_pick_the_kernel_complete_interrupt_and_restart(lab):
    lab.find(".jp-LauncherCard[data-category=Notebook]", "Go (gpnb)").click()
    lab.find(f"{NOTEBOOK} .jp-Toolbar-kernelName", "Go (gpnb)")
    lab.idle()

    lab.find(f"{NOTEBOOK} .cm-content").click()
    lab.type("kept := gp.Te", Keys.TAB)
    lab.find(".jp-Completer-item", "TermWithGradient")
    lab.find(".jp-Completer-item", "Terms").click()
    lab.find(f"{NOTEBOOK} .cm-content", "kept := gp.Terms")
    lab.type("()[0].Name")
    lab.run()

    lab.run(LONG_FIT)
    lab.find(f"{NOTEBOOK} .jp-OutputArea-output progress")
    lab.press("interrupt")
    lab.output("interrupted")
    assert not lab.all(f"{NOTEBOOK} .jp-OutputArea-output progress")
    lab.run('kept + " is still here"')
    lab.output("se is still here")

    lab.restart()
    lab.run("kept")
    lab.output("undefined: kept")
    lab.close()


def open_new(lab, name, *cells):
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(code) for code in [*cells, ""]],
        metadata={"kernelspec": {"name": "gpnb", "display_name": "Go (gpnb)"}},
    )
    nbformat.write(notebook, lab.directory / name)
    lab.open(name)


def test_a_bar_that_was_saved_does_not_outlast_its_work(lab):
    open_new(lab, "bar.ipynb")
    lab.run(LONG_FIT)
    lab.find(f"{NOTEBOOK} .jp-OutputArea-output progress")
    lab.save()
    lab.press("interrupt")
    lab.output("interrupted")
    assert "<progress" in (lab.directory / "bar.ipynb").read_text()
    lab.close()
    lab.open("bar.ipynb")
    (bar,) = lab.until(lambda: lab.all(f"{NOTEBOOK} progress"))
    lab.until(lambda: not bar.is_displayed())
    lab.close()


def test_stop_ends_a_search_with_its_cell_and_the_queue(lab):
    cells = [
        'co2 := gp.Data("co2"); x, y := co2.Col("year"), co2.Col("ppm")\n'
        'm := gp.Fit("se+noise", rand.Perm(30), rand.Perm(30)); m.Save("best.gpnb")',
        'm = gp.Search(x, y, gp.Thorough()).Best()\nm.Save("best.gpnb")',
        'm.Save("queued.gpnb")',
    ]
    open_new(lab, "stop.ipynb", *cells)
    lab.browser.execute_script("jupyterapp.commands.execute('notebook:run-all-cells')")
    lab.output("1. BIC")
    saved = (lab.directory / "best.gpnb").read_bytes()

    lab.press("interrupt")
    lab.output("The partial result is kept in the variable partial.")
    lab.output("the search was interrupted")
    lab.idle()
    lab.run('fmt.Sprint("rows: ", m.Len(), " and ", partial.Best().Len() > 300)')
    lab.output("rows: 30 and true")
    assert (lab.directory / "best.gpnb").read_bytes() == saved
    assert not (lab.directory / "queued.gpnb").exists()

    lab.run('import "runtime"\nruntime.SetFinalizer(1, nil)')
    assert "SetFinalizer(1, nil)" in lab.output("fatal error").get_property("textContent")
    lab.close()


def caption(lab):
    return lab.find(".gpnb-caption code").text


def slider_length(lab):
    return float(lab.find(".widget-slider", "l of se").text.split()[-1])


def move_the_length(lab, pixels):
    """Drags the slider, and waits for the picture at the place where it was let go."""
    picture = lab.find(".gpnb-panel img")
    before = picture.get_attribute("src")
    start = slider_length(lab)

    def moved():
        lab.drag("l of se", pixels)
        return slider_length(lab) != start

    lab.until(moved)  # a page that has just loaded may scroll away from under the mouse
    length = slider_length(lab)
    lab.until(lambda: float(re.search(r"l=([^,]+)", caption(lab))[1]) == length)
    lab.until(lambda: picture.get_attribute("src") != before)
    assert lab.until(lambda: picture.get_property("naturalWidth")) > 1000
    return length


def expect_the_still_picture(lab):
    still = lab.reveal(lab.all(".gpnb-still")[-1])
    lab.until(lambda: still.size["height"] > 300)
    assert not lab.all(VIEW)[-1].is_displayed()


def test_code_moves_a_slider_and_the_string_is_copied(lab):
    open_new(lab, "copy.ipynb")
    lab.run(
        'site := table.Texts("the site", strings.Fields("a a a b b b"))\n'
        "x := []any{[]int{1, 2, 3, 1, 2, 4}, site}\n"
        "y := []int{1, 3, 2, 2, 5, 3}\n"
        'e := gp.Explore(`se[0](l=1)*group["the site"]+noise(sn=0.5)`, x, y)\ne'
    )
    caption(lab)
    lab.run('e.Move(map[string]float64{"0.l": 500})')  # beyond the slider's end
    lab.until(lambda: slider_length(lab) == 500 and "l=500," in caption(lab))
    lab.reveal(lab.find(".gpnb-panel button", "Copy")).click()
    lab.find(".gpnb-panel button", "Copied")

    lab.find(f"{NOTEBOOK} .jp-Cell:last-child .cm-content").click()
    lab.command("notebook:replace-selection", text='pasted := "')
    lab.paste()
    lab.find(f"{NOTEBOOK} .jp-mod-active .cm-content", "levels=['a','b']")
    lab.type('"')
    lab.run()
    lab.run(
        "evidence := func(k string) float64 { return gp.Fit(k, x, y).LogEvidence() }\n"
        'fmt.Sprint("same: ", math.Abs(evidence(pasted)-evidence(e.Cov())) < 0.01)'
    )
    lab.output("same: true")
    lab.close()


def test_the_tour_and_its_sliders(lab):
    shutil.copy(ROOT / "notebooks" / TOUR, lab.directory)
    lab.open(TOUR)
    lab.command("notebook:clear-all-cell-outputs")
    lab.run_all()
    lab.save()
    cells = json.loads((lab.directory / TOUR).read_text())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert all(cell["execution_count"] for cell in cells if cell.get("outputs"))
    assert not [output for output in outputs if output["output_type"] == "error"]

    pictures = sum("image/png" in output.get("data", {}) for output in outputs)
    drawn = "return [...document.querySelectorAll(arguments[0])].filter(i => i.naturalWidth).length"
    assert pictures >= 3
    lab.until(lambda: lab.browser.execute_script(drawn, ".jp-OutputArea-output img") == pictures)
    lab.find(".jp-OutputArea-output th", "latent sd")
    lab.find(".jp-OutputArea-output .gpnb-math mjx-container")
    assert not lab.all("mjx-merror")

    fitted = caption(lab)
    assert lab.all(".gpnb-still")[-1].size["height"] == 0
    shorter = move_the_length(lab, -50)
    lab.save()
    lab.reload()
    lab.open(TOUR)
    assert move_the_length(lab, 20) > shorter
    lab.find(".gpnb-panel button", "Reset").click()
    lab.until(lambda: caption(lab) == fitted)

    lab.restart()
    expect_the_still_picture(lab)
    lab.save()
    lab.close()
    lab.open(TOUR)  # as on the next day: the output's widgets are in no kernel
    (view,) = lab.until(lambda: lab.all(VIEW))
    lab.until(lambda: "model not found" in view.get_property("textContent"))
    expect_the_still_picture(lab)


@pytest.mark.parametrize("with_state", [False, True])
def test_nbconvert_shows_one_picture_with_no_network(lab, tmp_path, with_state):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell('gp.Explore("se")')])
    NotebookClient(notebook, kernel_name="gpnb", store_widget_state=with_state).execute()
    assert ("widgets" in notebook.metadata) == with_state
    page = tmp_path / "page.html"
    page.write_text(HTMLExporter().from_notebook_node(notebook)[0], encoding="utf-8")
    with lab.another_tab(page.as_uri()):
        assert len([e for e in lab.all("img, .gpnb-still") if e.size["height"] > 300]) == 1
