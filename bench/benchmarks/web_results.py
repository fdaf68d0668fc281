"""Times searches in Chromium, from submitting the query to the frame that shows its results.

The queries are the labels of the best ranked entities, and the home page's own examples.
"""

import argparse
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness import corpus, stores
from harness.measure import percentile
from harness.report import print_table
from harness.servers import Up
from harness.workspace import Workspace

FLAGS = ["--headless=new", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
SEARCH_EACH = """
const [names, done] = arguments;
const frame = () => new Promise(requestAnimationFrame);
async function until(condition) {
  while (!condition()) await frame();
}
const settled = () => document.body.dataset.view && !document.querySelector('[aria-busy]');
(async () => {
  await until(settled);
  const examples = [...document.querySelectorAll('.examples bdi')].map(it => it.textContent);
  const times = [];
  for (const query of [...examples, ...names]) {
    const start = performance.now();
    document.querySelector('#q').value = query;
    document.querySelector('.box').requestSubmit();
    await until(() => !document.querySelector('main[aria-busy]'));
    const shown = performance.now() - start;
    await until(settled);
    times.push([shown, performance.now() - start]);
  }
  done(times);
})();
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=corpus.count, default="10m", help="triples (10m)")
    parser.add_argument("--queries", type=int, default=100, help="labels to search for (100)")


def run(options: argparse.Namespace, workspace: Workspace) -> None:
    service = Up(workspace)
    quads = stores.load_lodeseek(service.lodeseek, corpus.generated(options.size)).statements
    hits = service.call("GET", f"/search?q=*&limit={options.queries}")["hits"]
    settings = webdriver.ChromeOptions()
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        settings.arguments.append(flag)
    driver = Service(shutil.which("chromedriver") or "chromedriver")
    browser = workspace.enter_context(webdriver.Chrome(service=driver, options=settings))
    browser.set_script_timeout(600)
    browser.get(service.url)
    times = browser.execute_async_script(SEARCH_EACH, [hit["label"] for hit in hits])
    rows = [
        [stage, *(float(percentile(column, percent)) for percent in (50, 95))]
        for stage, column in zip(("Results", "With facets and panel"), zip(*times))
    ]
    print_table(f"Searching {quads:,} statements", ["Until", "Median ms", "p95 ms"], rows)
