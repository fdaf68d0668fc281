"""The operator's pages in Chromium, over TLS and behind a path prefix. Each test has a store."""

import itertools
import ssl
import subprocess
import threading
from urllib.parse import urlencode

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from api import Api
from browser import Browser, Proxy, axe_source
from conftest import Lodeseek
from crawling import QUICK, publish, start
from services import Site, triples, until

EX = "http://example.org/"
SCOPED = "a-publishers-own-secret"
NAMES = (f"store{n}" for n in itertools.count())
DIALOG = "//dialog"
BULK = '//*[@class="bulk"]'


@pytest.fixture(scope="module")
def feeds():
    with Site() as running:
        yield running


@pytest.fixture(scope="module")
def api(tmp_path_factory, feeds):
    settings = f"""{QUICK}[private vault]
        [token feeds]\nsecret = {SCOPED}\nstore = vault\nprefix = {feeds.url}/own/\n"""
    lodeseek = Lodeseek(tmp_path_factory.mktemp("operate") / "data")
    with Api(lodeseek, settings=settings) as running:
        running.data = lodeseek.data
        yield running


@pytest.fixture(scope="module")
def home(api, tmp_path_factory):
    pem = tmp_path_factory.mktemp("tls") / "site.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    subprocess.run([*command.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with Proxy(api.port) as proxy:
        proxy.get_request = lambda: (tls.wrap_socket(
            proxy.socket.accept()[0], server_side=True, do_handshake_on_connect=False), None)
        yield proxy.home.replace("http:", "https:")
        assert all(path.startswith(proxy.prefix) and api.token not in path
                   for path in proxy.requests)


class Operator(Browser):
    def visit(self, **place):
        self.open(f"{self.home}?{urlencode({'store': self.store, 'page': 'operate', **place})}")

    def sign_in(self, token):
        self.script("sessionStorage.clear()")
        self.visit()
        self.fill(token=token + Keys.ENTER)

    def hold_token(self, token):
        self.script("sessionStorage.setItem(`lodeseek token ${location.pathname}`, arguments[0])",
                    token)

    def fill(self, form="main", **fields):
        for name, typed in fields.items():
            control = self.find(f"{form} [name={name}]")
            if control.tag_name == "select":
                control.find_element(By.XPATH, f'option[starts-with(., "{typed}")]').click()
            elif typed is True:
                control.send_keys(Keys.SPACE)
            else:
                control.clear()
                control.send_keys(typed)

    def confirm(self, verb, *words):
        for expected in words:
            self.sees(expected, "dialog")
        self.press(verb, DIALOG)
        until(lambda: not self.texts("dialog"))

    def shows(self, count):
        until(lambda: len(self.texts(".rows > li")) == count)


@pytest.fixture(scope="module")
def chromium(home):
    browser = Operator()
    browser.driver.execute_cdp_cmd("Security.setIgnoreCertificateErrors", {"ignore": True})
    browser.home = home
    browser.open(home)
    yield browser
    browser.driver.quit()


@pytest.fixture
def store(api):
    return api.call("POST", "/stores", {"name": next(NAMES), "private": True}, status=201)["name"]


@pytest.fixture
def page(chromium, api, store):
    chromium.store = store
    chromium.hold_token(api.token)
    chromium.emulate()
    yield chromium
    assert chromium.complaints() == []


def fetch_all(api, urls, **fields):
    api.post(*urls, **fields)
    until(lambda: not api.get("/jobs", store=fields["store"], state="unfinished")["total"])


def test_fetching_with_the_defaults_and_with_each_changed(page, api, site, store):
    page.visit(tab="add")
    url = site.put("/once.nt", triples("once"))
    page.fill(url=f"# Ours\n{url}  # news\n")
    page.press(f"Fetch into {store}")
    page.sees("done", ".badge")
    assert api.source(url, store=store)["every"] is None
    page.press("More options")
    page.fill(every="Every day", at="0330AM", protocol="One document", source="urn:named")
    page.press("Fetch into")
    until(lambda: page.texts(".badge") == ["done", "done"])
    named = api.source("urn:named", store=store)
    assert [named[key] for key in ("every", "at", "protocol")] == ["1d", "03:30", "none"]
    page.fill(every="Every hour", url="ftp://example.org/")
    page.press("Fetch into")
    page.sees("http", ".problem")
    site.put("/once.nt", triples("once", 2))
    page.visit(page="", document="urn:named")
    page.press("Fetch")
    until(lambda: len(page.texts("tbody tr")) == 2)
    assert page.find(".size svg").get_attribute("aria-label").endswith("1, 2")
    page.press("Revert")
    page.confirm("Revert", f"2 statements in the store {store}", "added 1 and removed 0")
    page.sees("reverted", ".manage")
    page.press("Import anyway")
    page.confirm("Import", f"1 statement in the store {store}")
    until(lambda: api.source("urn:named", store=store)["quads"] == 2)


def test_crawling_and_deleting_a_crawl(page, api, site, store):
    page.visit(tab="add")
    index = site.put("/index.html", '<html><a href="a">A</a></html>',
                     headers={"Content-Type": "text/html"})
    publish(site, {"a": ["b"], "b": ["c"], "c": []})
    page.fill(".crawl", url=index)
    page.press(f"Crawl into {store}")
    page.sees("try “Follow web pages” to follow", ".cause")
    page.press("More options", '//form[contains(@class, "crawl")]')
    page.fill(".crawl", every="Every week", pages=True, depth="2", max_documents="9",
              max_per_site="8", delay="0.01", page_depth="1", scope="no/host")
    page.press("Crawl into")
    page.sees('The host "no/host"', ".problem")
    page.fill(".crawl", scope=f"{site.url}/, example.invalid")
    page.press("Crawl into")
    until(lambda: api.get("/jobs", store=store, state="done")["total"])
    api.refresh(site.url + "/a", store=store)
    total = api.get("/sources", store=store)["total"]
    page.visit(tab="jobs", state="done")
    assert "--" not in page.texts(".rows")[0]
    page.sees("Repeats every week")
    page.press("Schedule")
    page.fill("dialog", every="Every 6 hours")
    page.confirm("Save")
    page.sees("Repeats every 6 hours")
    page.press("Delete its data")
    page.confirm("Delete", f"Delete {total - 1} source", index, f"from the store {store}",
                 "keeps 1 document")
    page.sees(f"Delete the crawl {index}Kept 1 document")
    page.sees("since deleted")
    assert "Delete its data" not in page.texts("button")


def test_a_running_crawl_keeps_its_row_and_the_focus(page, api, site, store):
    release = threading.Event()
    url = site.route("/start", lambda it: release.wait(60) and it.send(body=triples("crawled")))
    start(api, url, store=store)
    page.visit(tab="jobs")
    page.sees("fetching", ".badge")
    cancel = page.find('[aria-label^="Cancel"]')
    page.script("arguments[0].focus()", cancel)
    api.post(*(site.put(f"/{n}", triples("n")) for n in range(3)), store=store)
    page.shows(4)
    assert page.driver.switch_to.active_element == cancel
    page.press(f"Pause: {url}")
    until(lambda: page.focused() == f"Resume: {url}")
    page.keys(Keys.ENTER)
    page.sees("Resumed 1 job")
    cancel.send_keys(Keys.ENTER)
    page.sees("cancelled", ".badge")
    release.set()
    assert "Retry" not in page.texts("button")


def test_the_overview_opens_on_what_needs_a_person(page, api, site, store):
    page.visit()
    page.sees("No change is held")
    shrinking, broken = site.put("/a", triples("old", 1500)), site.put("/b", triples("b"))
    fetch_all(api, [shrinking, broken], store=store)
    site.put("/a", triples("new", 2))
    site.put("/b", status=403)
    fetch_all(api, [shrinking, broken], store=store)
    page.sees("1,500 statements would go", ".go")
    page.sees("2 statements would come", ".come")
    assert [text.count("new") for text in page.texts(".come li")] == [1, 1]
    page.sees("HTTP 403", '[data-key="Failing sources"] .cause')
    page.press("Review")
    page.press("Cancel", DIALOG)
    assert page.focused().startswith("Review") and api.source(shrinking, store=store)["held_by"]
    page.press("Review")
    page.confirm("Accept", f"1,500 statements in the store {store}", "2 statements would come")
    site.put("/b", triples("b"))
    page.press(f"Fetch: {broken}")
    page.sees("No change is held")
    assert api.source(shrinking, store=store)["quads"] == 2
    page.press("Pause schedules")
    page.press("Resume schedules")
    page.sees("running again")


def test_what_a_crawl_holds_is_reviewed_together(page, api, site, store):
    seeds = [site.put(f"/{name}", triples(name)) for name in "ab"]
    api.wait(start(api, *seeds, site.url + "/absent", store=store))
    page.visit(tab="jobs")
    page.sees(f"such as {site.url}/absent")
    for name in "ab":
        site.put(f"/{name}", "")
    api.wait(start(api, *seeds, site.url + "/absent", store=store))
    page.visit()
    page.press(f"Review: {seeds[0]}")
    page.confirm("Accept", "Accept 2 held changes", "accepted together")
    until(lambda: not api.get("/stats", store=store, limit=0)["quads"])


def test_a_thousand_sources_and_their_jobs(page, api, site, store):
    urls = [site.put(f"/{2023 + n % 2}/{n}/data.ttl", triples(f"w{n}")) for n in range(1000)]
    fetch_all(api, urls[:1], store=store)
    site.put("/2023/0/data.ttl", "")
    assert api.refresh(urls[0], store=store)["state"] == "held"
    fetch_all(api, urls[1:], store=store)
    broken = urls[970:]
    for url in broken:
        site.put(url[len(site.url):], status=403)
    fetch_all(api, broken, store=store)
    page.visit(tab="sources")
    assert page.texts(".rows .badge") == ["held"] + ["failing"] * 24
    page.sees("1–25 of 1,000")
    page.press("Last")
    page.sees("976–1,000 of 1,000")
    page.press("Filter")
    page.fill(contains=" /2024/ " + Keys.ENTER)
    page.sees("1–25 of 500")
    page.find(".bulk input").send_keys(Keys.SPACE)
    page.press("Select all 500")
    asked = len(site.requests)
    page.press("Schedule 500")
    page.fill("dialog", every="Every week", at="0415AM")
    page.confirm("Save")
    page.sees("Every week at 04:15")
    assert api.get("/sources", store=store, state="scheduled")["total"] == 500
    assert len(site.requests) == asked and not page.texts(":checked:not(option)")
    page.choose("Any state", "Failing")
    page.shows(15)
    page.find(".bulk input").send_keys(Keys.SPACE)
    page.press("Delete 15", BULK)
    page.confirm("Delete", f"15 statements from the store {store}")
    page.sees("No source matches")
    for url in broken:
        site.put(url[len(site.url):], triples("mended"))
    page.visit(tab="jobs")
    assert page.texts(".rows .badge")[0] == "held"
    page.choose("Any state", "Failed")
    page.choose("Any kind", "Fetch")
    page.find(".bulk input").send_keys(Keys.SPACE)
    page.press("Select all 30")
    page.press("Retry 30")
    page.sees("No job matches")
    until(lambda: api.get("/sources", store=store)["total"] == 1000)
    page.visit(tab="sources")
    page.press("Delete everything under")
    page.fill(prefix=f"{site.url}/2023" + Keys.ENTER)
    page.confirm("Delete", "Delete 500 sources")
    page.sees("500 sources", ".bulk")


def test_one_source_is_scheduled_deleted_and_brought_back(page, api, site, store):
    url = site.put("/a", triples("a", 3))
    api.refresh(url, store=store)
    page.visit(tab="sources")
    page.press("Schedule")
    page.confirm("Save")
    page.sees("Every day")
    page.press("Schedule")
    page.fill("dialog", every="Never")
    page.confirm("Save")
    assert api.source(url, store=store)["every"] is None
    page.press("Delete:")
    page.confirm("Delete", url, f"3 statements from the store {store}")
    page.sees("There are no sources yet")
    page.visit(tab="jobs")
    page.press("Bring back")
    page.sees("has 3 statements")
    page.press("Bring back")
    page.sees("in the store again already")
    page.visit(tab="changes")
    assert page.texts(".rows .badge") == ["added"] * 3 + ["removed"] * 3 + ["added"] * 3
    page.press("Statements")
    page.sees("label: a", ".come")


def test_withholding_and_the_quality_report(page, api, site, store):
    typed = '"x"^^<http://www.w3.org/2001/XMLSchema#integer>'
    faults = "".join(f"<{EX}a/{n}> <{EX}floors> {typed} .\n" for n in range(30))
    url = site.put("/a", triples("a", 30) + faults)
    api.refresh(url, store=store)
    page.visit(tab="quality")
    page.press("Check")
    page.press("30 records")
    page.shows(25)
    page.press("Next")
    page.shows(5)
    page.fill(source=url, names="de", namespace=EX + Keys.ENTER)
    page.sees("No name in that language")
    page.visit(tab="withheld")
    page.fill(iris=f"<{EX}a/1>\n{EX}absent\n")
    page.press(f"Withhold from {store}")
    page.confirm("Withhold", f"2 statements from the store {store}", "Nothing in the store")
    page.fill(iris=EX + "floors", kind="Properties")
    page.press("Withhold from")
    page.confirm("Withhold", "29 statements")
    page.shows(3)
    page.press(f"Undo: {EX}floors")
    page.confirm("Undo")
    page.sees("Restored 1 source")
    assert api.source(url, store=store)["quads"] == 58


def test_stores_are_made_published_and_dropped(page, api, site):
    page.visit(tab="stores")
    page.fill(name="Not one" + Keys.ENTER)
    page.sees("not a store name", ".problem")
    page.fill(name="open" + Keys.ENTER)
    page.press("Make private: open")
    page.sees("The store open is private")
    page.fill(name="shut", private=True)
    page.press("Make the store")
    page.sees("Made the store shut")
    api.refresh(site.put("/a", triples("a", 2)), store="shut")
    page.press("Make public: shut")
    page.confirm("Make public", "2 statements from 1 source")
    assert "shut" in api.get("/stores", token=False)["stores"]
    page.press("Drop: shut")
    page.fill("dialog", typed="open" + Keys.ENTER)
    page.sees("That is not", "dialog")
    page.fill("dialog", typed="shut")
    page.confirm("Drop", "the store shut for good, with 2 statements")
    assert {"open", "shut"} & set(api.get("/stores")["stores"]) == {"open"}


def test_damage_comes_first_and_the_rest_still_shows(page, api, site, store):
    api.refresh(site.put("/a", triples("a", 3000)), store=store)
    for segment in (api.data / "stores" / store).rglob("*-*.mdb"):
        with segment.open("r+b") as file:
            file.seek(8192)
            file.write(b"\xff" * (segment.stat().st_size - 8192))
    api.request("GET", f"/search?q=a&store={store}")
    page.visit()
    page.sees(f'The store "{store}" is damaged', ".problem")
    page.sees("3,000 statements", ".rows")
    page.press("Stores")
    page.press(f"Drop: {store}")
    page.fill("dialog", typed=store)
    page.press("Drop", DIALOG, settle=False)
    until(lambda: api.request("GET", "/health")[0] == 200)


def test_tokens_that_are_wrong_narrow_or_withdrawn(page, api, feeds):
    page.store = "vault"
    page.sign_in("wrong")
    page.sees("not accepted")
    page.fill(token=SCOPED + Keys.ENTER)
    page.sees("not the main token")
    page.fill(url=feeds.url + "/other")
    page.press("Fetch into vault")
    page.sees("may not refresh", ".problem")
    page.fill(url=feeds.put("/own/a", triples("a")))
    page.press("Fetch into vault")
    page.sees("done", ".badge")
    assert not page.texts(".tabs, .crawl, .rows button")
    page.sign_in(api.token)
    page.press("Add", "//main")
    page.fill(url=feeds.put("/later", triples("later")))
    page.hold_token("withdrawn")
    page.press("Fetch into vault")
    page.fill("dialog", token=api.token)
    page.confirm("Sign in", "no longer accepts")
    page.sees("done", ".badge")


def test_every_page_is_accessible_and_fits(page, api, site, store):
    axe = axe_source()
    urls = [site.put(f"/{name * 90}", triples(name, 1100)) for name in "ab"]
    fetch_all(api, urls, store=store, every="1d")
    api.call("POST", "/withheld", {"iri": EX + "w" * 90}, store=store)
    site.put("/" + "a" * 90, '<urn:a> <urn:p> "<img src=x onerror=alert(1)>" .\n')
    site.put("/" + "b" * 90, status=403)
    fetch_all(api, urls, store=store)
    tabs = ["", "add", "sources", "jobs", "changes", "quality", "withheld", "stores"]
    places = [*({"tab": tab} for tab in tabs), {"tab": "quality", "check": "unnamed"},
              {"page": "", "document": urls[0]}]

    def check(what):
        for width, scheme in [(1366, "light"), (360, "dark")]:
            page.emulate(width, scheme)
            assert (page.violations(axe), page.overflows()) == ([], False), (what, scheme)

    for place in places:
        page.visit(**place)
        check(place)
    page.press("Review")
    check("dialog")
