"""Chromium, driven as a reader would, and a reverse proxy to put in front of the service."""

import http.client
import os
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.common.exceptions import (
    ElementNotInteractableException,
    StaleElementReferenceException,
)
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from conftest import BINARY, ROOT
from services import Handler, Site, until

FLAGS = """--headless=new --disable-gpu --disable-quic --no-first-run --disable-sync --lang=en
    --disable-background-networking --disable-component-update --disable-dev-shm-usage
    --no-proxy-server""".split()
# Real data names real hosts.
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*"
CONTROLS = "self::a or self::button or self::summary"


def axe_source():
    if not shutil.which("npm"):
        pytest.skip("axe-core is installed with npm, which is absent")
    home = BINARY.parent / "browser-tools"
    script = home / "node_modules" / "axe-core" / "axe.min.js"
    if not script.exists():
        shutil.copytree(ROOT / "tests" / "web", home, dirs_exist_ok=True)
        subprocess.run(["npm", "ci", "--ignore-scripts", "--no-audit"], cwd=home, check=True)
    return script.read_text()


class Reader:
    """What any browser that has `script` can tell."""

    def settle(self):
        until(lambda: self.script("return document.body.dataset.view && "
                                  "!document.querySelector('[aria-busy]')"))

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".map(element => element.textContent)", selector)

    def sees(self, text, selector="main"):
        until(lambda: any(text in shown for shown in self.texts(selector)))

    def focused(self):
        return self.script("const it = document.activeElement;"
                           "return it.getAttribute('aria-label') || it.textContent")


class Browser(Reader):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in [*FLAGS, ONLY_LOOPBACK] + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = Service(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)
        self.script = self.driver.execute_script
        self.emulate()

    def emulate(self, width=1366, scheme="light", height=800):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def open(self, url):
        self.driver.get(url)
        self.settle()

    def find(self, selector, by=By.CSS_SELECTOR):
        return until(lambda: self.driver.find_elements(by, selector))[0]

    def keys(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def press(self, label, within="", settle=True):
        """Works the link or button that starts so, by keyboard. `within` is an XPath."""
        named = f'starts-with(normalize-space(), "{label}") or starts-with(@aria-label, "{label}")'

        def attempt():
            try:
                self.find(f"{within}//*[{CONTROLS}][{named}]", By.XPATH).send_keys(Keys.ENTER)
            except (StaleElementReferenceException, ElementNotInteractableException):
                return False  # a live table was drawn again, before or during the key press
            return True

        until(attempt)
        if settle:
            self.settle()

    def choose(self, menu, option):
        path = f'//select[@aria-label="{menu}"]/option[.="{option}"]'
        # The menus are drawn again when the facets arrive, which is after the hits.
        self.settle()
        self.find(path, By.XPATH).click()
        self.settle()

    def downloads_to(self, folder):
        self.driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})

    def query(self):
        return self.find("#q").get_property("value")

    def complaints(self):
        """Script errors and policy violations since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["source"] != "network"]

    def violations(self, axe):
        found = self.driver.execute_async_script(
            f"{axe}; axe.run({{preload: false}}).then(arguments[0])")["violations"]
        return [(rule["id"], rule["nodes"][0]["html"]) for rule in found
                if rule["impact"] in ("serious", "critical")]

    def overflows(self):
        return self.script("const page = document.documentElement;"
                           "return page.scrollWidth > page.clientWidth")


class Forwarder(Handler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if not self.path.startswith(self.server.prefix + "/"):
            return self.send(404)
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        upstream = http.client.HTTPConnection("127.0.0.1", self.server.upstream)
        upstream.request(self.command, self.path[len(self.server.prefix):], body, self.headers)
        reply = upstream.getresponse()
        headers = {name: value for name, value in reply.getheaders() if name != "Transfer-Encoding"}
        self.send(reply.status, reply.read(), headers)
        upstream.close()

    do_POST = do_DELETE = do_GET


class Proxy(Site):
    """Serves the port `upstream` under a path prefix."""

    def __init__(self, upstream, prefix="/under/here"):
        super().__init__()
        self.RequestHandlerClass = Forwarder
        self.upstream, self.prefix = upstream, prefix
        self.home = f"{self.url}{prefix}/"
