"""JupyterLab, started by gpnb on loopback and driven in headless Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

TIMEOUT = 60  # only a failing test waits this long
NOTEBOOK = ".jp-NotebookPanel:not(.lm-mod-hidden)"

# Nothing may ask the network for news, updates or extensions.
SERVER_FLAGS = [
    "--ip=127.0.0.1",
    "--port=0",
    "--allow-root",
    "--expose-app-in-browser",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
]
SETTINGS = {
    "labconfig/page_config.json": {"buildAvailable": False, "buildCheck": False},
    "lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings": {
        "fetchNews": "false",
        "checkForUpdates": False,
    },
}
BROWSER_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Lab:
    def __init__(self, browser, directory):
        self.browser, self.directory = browser, directory

    def until(self, condition, what="it never happened"):
        wait = WebDriverWait(self.browser, TIMEOUT, 0.1, [StaleElementReferenceException])
        try:
            return wait.until(lambda _: condition())
        except TimeoutException:
            picture = self.directory.parent / f"timeout-{time.time():.0f}.png"
            self.browser.save_screenshot(picture)
            raise AssertionError(f"{what}; see {picture}") from None

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector, text=""):
        """Waits for an element that holds the text, and returns the last."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .findLast(e => e.textContent.includes(arguments[1]) && e.checkVisibility())"""
        find = self.browser.execute_script
        return self.until(lambda: find(script, selector, text), f"no {selector} with {text!r}")

    def reveal(self, element):
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def command(self, name, **arguments):
        """Does what a menu's item would, and waits for its end."""
        script = "await jupyterapp.commands.execute(arguments[0], arguments[1])"
        self.browser.execute_script(script, name, arguments)

    def loaded(self):
        self.until(lambda: self.browser.execute_script("return !!window.jupyterapp"))
        self.browser.execute_script("await jupyterapp.restored")
        self.until(lambda: not self.all("#jupyterlab-splash"))

    def reload(self):
        self.browser.refresh()
        self.loaded()

    @contextmanager
    def another_tab(self, url):
        own = self.browser.current_window_handle
        self.browser.switch_to.new_window("tab")
        try:
            self.browser.get(url)
            yield
        finally:
            self.browser.close()
            self.browser.switch_to.window(own)

    def open(self, name):
        self.command("docmanager:open", path=name)
        self.find(".lm-TabBar-tab.jp-mod-current", name)
        self.idle()

    def close(self):
        """Closes the notebook without saving it."""
        self.browser.execute_script("jupyterapp.shell.currentWidget.dispose()")
        self.until(lambda: not self.all(".jp-NotebookPanel"))

    def idle(self):
        script = """const context = jupyterapp.shell.currentWidget?.sessionContext
            return context?.isReady && context.kernelDisplayStatus == 'idle'"""
        self.until(lambda: self.browser.execute_script(script), "the kernel is not idle")

    def run_all(self):
        self.command("notebook:run-all-cells")

    def save(self):
        self.command("docmanager:save")

    def press(self, button):
        self.find(f"{NOTEBOOK} .jp-Toolbar-item[data-jp-item-name={button}]").click()

    def restart(self):
        self.browser.execute_script("""window.restarted = false
            jupyterapp.shell.currentWidget.sessionContext.statusChanged
                .connect((_, status) => window.restarted ||= status == 'restarting')""")
        self.press("restart")
        self.find(".jp-Dialog .jp-mod-accept").click()
        self.until(lambda: self.browser.execute_script("return window.restarted"))
        self.idle()

    def type(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def paste(self):
        keys = ActionChains(self.browser, duration=0)
        keys.key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()

    def run(self, code=""):
        """Pastes code into the cell that has the cursor, and presses Shift-Enter."""
        self.find(f"{NOTEBOOK} .jp-mod-active .cm-content").click()
        self.command("notebook:replace-selection", text=code)
        keys = ActionChains(self.browser, duration=0)
        keys.key_down(Keys.SHIFT).send_keys(Keys.ENTER).key_up(Keys.SHIFT).perform()

    def output(self, text):
        return self.find(f"{NOTEBOOK} .jp-OutputArea-output", text)

    def drag(self, label, pixels):
        slider = self.reveal(self.find(".widget-slider", label))
        handle = slider.find_element(By.CSS_SELECTOR, ".noUi-handle")
        mouse = ActionChains(self.browser, duration=0).click_and_hold(handle)
        for _ in range(10):
            mouse.move_by_offset(pixels // 10, 0)
        mouse.release().perform()

    def theme(self, name):
        self.command("apputils:change-theme", theme=name)
        self.find(f"body[data-jp-theme-name='{name}']")
        self.until(lambda: not self.all("#jupyterlab-splash"))


def program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    raise RuntimeError(f"{names[0]} is not on the PATH; Debian has chromium and chromium-driver")


def start_browser(home, width, height, scale):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    for flag in [*BROWSER_FLAGS, f"--user-data-dir={home / 'chromium'}"]:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium has no sandbox for root
    browser = webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))
    metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
    browser.set_script_timeout(TIMEOUT)
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    return browser


def start_server(gpnb, home, directory):
    for name, values in SETTINGS.items():
        path = home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "JUPYTER_TOKEN": secrets.token_hex(),
        **{f"JUPYTER_{kind}_DIR": str(home) for kind in ["DATA", "CONFIG", "RUNTIME"]},
    }
    command = [gpnb, "lab", directory, "--no-browser", "--", *SERVER_FLAGS]
    return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL)


def address(server, home):
    deadline = time.monotonic() + TIMEOUT
    while server.poll() is None and time.monotonic() < deadline:
        for path in home.glob("jpserver-*.json"):
            if text := path.read_text():
                return "{url}lab?token={token}".format_map(json.loads(text))
        time.sleep(0.05)
    raise RuntimeError("JupyterLab did not start")


@contextmanager
def opened(gpnb, scratch, width=1280, height=900, scale=1):
    """Yields JupyterLab on an empty folder, with all of its files under scratch."""
    home, directory = scratch / "home", scratch / "notebooks"
    directory.mkdir()
    with start_server(gpnb, home, directory) as server:
        try:
            with start_browser(home, width, height, scale) as browser:
                browser.get(address(server, home))
                lab = Lab(browser, directory)
                lab.loaded()
                yield lab
        finally:
            server.terminate()
