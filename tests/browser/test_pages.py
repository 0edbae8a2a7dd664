"""The pages that gpnb run writes, on a phone and on a laptop."""

import subprocess

import pytest
from lab import start_browser
from selenium.webdriver.common.by import By

PHONE, LAPTOP = 390, 1280
SCRIPTS = {
    "first": r"""
// %% [markdown]
// # The `se` *term*
//
// On to [the second page](second.ipynb#Far-down).
//
// $$k(x, z) = a_1 + a_2 + a_3 + a_4 + a_5 + a_6 + a_7 + a_8 + a_9 + b_1 + b_2 + b_3 + 0.070$$

// %%
toy := gp.Data("toy")
m := gp.Fit("se+noise", toy.Col("x"), toy.Col("y"))
show(m, m.Plot())
fmt.Println(strings.Repeat("0.070 ", 15))
gp.Data("wine").Select(gp.Data("wine").Names()[:8]...).Head(3)
""",
    "second": "// %% [markdown]\n// ## Far down\n",
}

# For each element that is wider inside than out: does it show a bar?
SCROLLERS = """return [...document.querySelectorAll('main *')]
    .filter(e => e.scrollWidth > e.clientWidth + 1 && getComputedStyle(e).overflowX != 'visible')
    .map(e => ({
        bar: e.getBoundingClientRect().height - e.clientHeight >= 5,
        html: e.outerHTML.slice(0, 80)}))"""

BRIGHTNESS = """const style = getComputedStyle(document.documentElement)
    return [style.backgroundColor, style.color].map(c => +c.match(/\\d+/)[0])"""


@pytest.fixture(scope="module")
def page(gpnb, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for name, script in SCRIPTS.items():
        (folder / f"{name}.go").write_text(script)
        subprocess.run([gpnb, "run", f"{name}.go", "-o", f"{name}.html"], cwd=folder, check=True)
    return (folder / "first.html").as_uri()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with start_browser(tmp_path_factory.mktemp("home"), LAPTOP, 900, 1) as browser:
        yield browser


def visit(browser, page, width=LAPTOP, scheme="light"):
    metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    browser.get(page)
    root = browser.find_element(By.TAG_NAME, "html")
    assert root.get_property("scrollWidth") == root.get_property("clientWidth")
    return root.get_property("clientWidth")


def test_a_phone_has_no_gutter_and_shows_what_scrolls(browser, page):
    width = visit(browser, page, PHONE)
    assert browser.find_element(By.CLASS_NAME, "source").size["width"] >= width - 24
    assert browser.find_element(By.TAG_NAME, "img").size["width"] >= width - 1
    scrollers = browser.execute_script(SCROLLERS)
    assert len(scrollers) >= 3
    assert [s["html"] for s in scrollers if not s["bar"]] == []


def test_a_laptop_has_room_for_a_table_that_is_wider_than_the_text(browser, page):
    visit(browser, page)
    table = browser.find_elements(By.TAG_NAME, "table")[-1]
    assert table.size["width"] > browser.find_element(By.CLASS_NAME, "source").size["width"]
    assert browser.execute_script(SCROLLERS) == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_page_follows_the_colour_scheme(browser, page, scheme):
    visit(browser, page, scheme=scheme)
    paper, ink = browser.execute_script(BRIGHTNESS)
    assert (paper - ink if scheme == "light" else ink - paper) > 150


def test_titles_and_links(browser, page):
    visit(browser, page)
    assert browser.title == "The se term"
    browser.find_element(By.LINK_TEXT, "the second page").click()
    assert browser.find_element(By.CSS_SELECTOR, "h2:has(:target)").text == "Far down"
