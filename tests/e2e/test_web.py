"""The web site in Chromium, behind a proxy with a path prefix."""

import csv
import gzip
import re
from urllib.parse import urlencode

import pytest
from selenium.webdriver.common.keys import Keys

from api import Api
from browser import Browser, Proxy, axe_source
from conftest import Lodeseek
from services import Site, triples, until

EX = "http://example.org/"
MARKUP = "<img src=x onerror=document.title=1><script>document.title=1</script>"


def sample(picture):
    towers = "".join(
        f':tower{n} a :Tower ; rdfs:label "Tower {n}" ; :floors {10 + 3 * n} ; :city :davos .\n'
        for n in range(40)
    )
    return f"""@prefix : <{EX}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :novel a :Novel ; rdfs:label "Magic Mountain" ; :author :mann ; :setting :davos ;
            rdfs:comment "A novel by Thomas Mann, set in a sanatorium." ; :image <{picture}> .
        :park a :Park ; rdfs:label "Magic Mountain" ; :opened 1971 ; :near :valencia .
        :valencia rdfs:label "Valencia" .
        :mann a :Writer ; rdfs:label "Thomas Mann" ; :wrote :novel ; :birth [ :year 1875 ] .
        :davos a :Town ; rdfs:label "Davos" ; :settingOf :novel .
        <javascript:document.title=1> a :Odd ; rdfs:label "odd {MARKUP}" ;
            rdfs:comment "odd {MARKUP}" ; :see <javascript:alert(1)>, <data:text/html,x> .
        :rtl a :Odd ; rdfs:label "odd جبل السحر \\u202E reversed" ; :see :long, :nameless .
        :long a :Odd ; rdfs:label "odd {'Llanfairpwll' * 40}" ; :see "{'x' * 3000}" .
        {towers}"""


@pytest.fixture(scope="module")
def site():
    with Site() as running:
        yield running


@pytest.fixture(scope="module")
def store(tmp_path_factory, site):
    lodeseek = Lodeseek(tmp_path_factory.mktemp("web") / "data")
    picture = site.put("/cover.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>',
                       headers={"Content-Type": "image/svg+xml"})
    lodeseek.run("load", "--source", EX + "data", "-", stdin=sample(picture))
    lodeseek.run("load", "--store", "vault", "--source", EX + "data", "-", stdin=triples("hidden"))
    return lodeseek


@pytest.fixture(scope="module")
def api(store):
    with Api(store, settings="[private vault]") as running:
        yield running


@pytest.fixture(scope="module")
def proxy(api):
    with Proxy(api.port) as running:
        yield running


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(chromium, proxy, api):
    chromium.visit = lambda **place: chromium.open(f"{proxy.home}?{urlencode(place)}")
    chromium.emulate()
    yield chromium
    chromium.script("sessionStorage.clear()")
    assert chromium.complaints() == []
    assert all(path.startswith(proxy.prefix) and api.token not in path for path in proxy.requests)


def sign_in(page, token):
    page.find("[name=token]").send_keys(token, Keys.ENTER)


def test_the_first_page_is_small_and_strict(api):
    _, headers, html = api.fetch("/")
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    packed = [api.request("GET", "/" + path, headers={"Accept-Encoding": "gzip"})[2]
              for path in ["", *set(re.findall(r'"(static/[^"]+)"', html))]]
    assert sum(map(len, packed)) < 100_000
    imported = re.findall(r"from '\./([^']+)'", b"".join(map(gzip.decompress, packed)).decode())
    assert all(name in html for name in imported), "each is preloaded"


def test_examples_come_from_the_data(page):
    page.visit()
    assert page.texts(".kinds h3")[0] == "Tower40"
    page.press("A number or a date")
    assert page.query().startswith("towers with floors over") and page.texts(".hit")


def test_annotations_triple_terms_and_directions_are_shown(page, store):
    text = f"""PREFIX : <{EX}>
        :bob :employer :acme {{| :since 2019 |}} ; :motto "abc!"@ar--rtl ;
            :denies <<( :bob :said "{MARKUP}" )>> ."""
    store.run("load", "--store", "quoted", "--source", EX + "data", "-", stdin=text)
    page.visit(store="quoted", entity=EX + "bob")
    page.sees("2019", ".annotation")
    assert page.texts("q.triple") == [f"bob said {MARKUP}"]
    assert page.texts(".statements [dir=rtl]") == ["abc!"]


def test_a_question_shows_its_reading_and_its_answer(page):
    page.visit(q="who is the author of Magic Mountain")
    page.sees("Thomas Mann", ".answer strong")
    assert page.texts(".answer .origin") == ["From example.org/data"]
    page.visit(q="towers with more than 120 floors")
    assert page.texts(".understood summary") == ["type: towers", "floors > 120"]
    assert len(page.texts(".hit")) == 3
    page.press("floors > 120")
    page.keys(Keys.TAB, "(floors>110)", Keys.ENTER)
    page.sees("6 results")
    page.press("Remove floors")
    page.sees("40 results")
    page.visit(q="towers with more than 120 floors")
    page.press("Search for the words instead")
    assert page.texts(".hit") and "Read as" not in page.texts("main")[0]


def test_completion_by_keyboard(page):
    page.visit()
    page.keys("thom")
    page.sees("Thomas Mann", "[role=option]")
    page.keys(Keys.ARROW_DOWN, Keys.ENTER)
    page.sees("Thomas Mann", ".panel h2")
    page.keys(Keys.CONTROL + "a" + Keys.NULL, "(flo")
    page.sees("floors", "[role=option]")
    page.keys(Keys.ARROW_DOWN, Keys.ENTER, "13)", Keys.ENTER)
    assert page.query() == "(floors:13)"
    until(lambda: page.texts(".hit h2") == ["Tower 1"])
    assert "13" in page.texts(".matched dd") and "floors" in page.texts(".understood a")
    page.driver.back()
    page.sees("Thomas Mann", ".panel h2")


def test_a_description_is_no_link_to_the_part_that_holds_it(page, store):
    store.run("load", "--store", "museum", "--source", EX + "data", "-", stdin=f"""
        <{EX}vase> <http://www.cidoc-crm.org/cidoc-crm/P3_has_note> <{EX}vase/note> .
        <{EX}vase/note> <http://www.w3.org/1999/02/22-rdf-syntax-ns#value> "Blown by hand." .""")
    page.visit(entity=EX + "vase", store="museum")
    assert page.texts(".prose") == ["Blown by hand."] and not page.texts(".prose a")


def test_the_likeliest_entity_and_other_meanings(page):
    page.visit(q="magic mountain")
    assert page.texts(".panel .prose a") == ["Thomas Mann"]
    page.press("Search around it")
    assert sorted(page.texts(".hit h2")) == ["Davos", "Thomas Mann"]
    page.driver.back()
    page.press("Magic Mountain", within='//ul[@class="meanings"]')
    assert page.texts(".introduction .chip") == ["Park"]
    page.visit(q="sanatorium")
    assert page.texts(".snippet mark") == ["sanatorium"]


def test_mistakes_and_empty_results_lead_on(page):
    page.visit(q="é😀 (floors>)")
    assert page.texts(".mistake mark") == [")"]
    page.keys("120", Keys.HOME, Keys.DELETE * 3, Keys.ENTER)
    page.sees("3 results")
    page.visit(q="(flors>120)")
    page.press("floors")
    page.sees("3 results")
    page.visit(q="davos (floors>999)")
    page.press("Without")
    assert page.query() == "davos"
    page.visit(q="(resort:davos)")
    page.press("As the words")
    assert page.query() == "davos"
    page.visit(q="sanatorum")
    page.sees("sanatorium", ".notice")


def test_controls_edit_the_query(page, tmp_path):
    page.visit(q="tower OR davos")
    page.press("Tower", within='//section[@class="facet"]')
    assert page.query().startswith("tower OR davos (type:")
    assert page.texts(".total") == ["40 results"]
    page.find(".columns a").send_keys(Keys.ENTER)
    page.settle()
    page.find("[name=low]").clear()
    page.find("[name=low]").send_keys("100", Keys.TAB, "110", Keys.ENTER)
    page.sees("4 results")
    assert page.query().endswith("(floors:100..110)") and page.query().count("floors") == 1
    page.choose("Sort by relevance", "Sort by floors")
    page.press("Rising")
    page.press("Table")
    page.choose("Add a column…", "city")
    page.open(page.driver.current_url)
    assert page.texts("tbody td:nth-last-child(2)") == ["109", "106", "103", "100"]
    page.downloads_to(tmp_path)
    page.press("CSV")
    until((tmp_path / "results.csv").exists)
    rows = csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines())
    assert [row["floors"] for row in rows] == ["109", "106", "103", "100"]
    page.press("SPARQL", "//main")
    assert page.texts("tbody td:first-child") == [f"Tower {n}" for n in (33, 32, 31, 30)]


def test_entity_pages(page):
    page.visit(entity=EX + "mann")
    assert "1875" in page.texts(".part")[0] and page.texts(".sources") == ["example.org/data"]
    page.find(".neighbours a circle").click()
    page.sees("Magic Mountain", "h1")
    page.press("Davos")
    first = page.texts(".links a")
    page.press("More links")
    assert len(set(first + page.texts(".links a"))) == 41
    page.press("example.org/data")
    page.press("What it describes")
    assert page.texts(".hit")


def test_pictures_wait_for_consent(page, site):
    page.visit(entity=EX + "novel")
    assert not site.asked("/cover.svg")
    page.press("Show pictures", settle=False)
    assert until(lambda: site.asked("/cover.svg"))[0].headers["Referer"] is None
    page.press("Stop loading pictures", settle=False)
    page.sees("Show pictures")


def test_others_text_stays_text(page):
    for place in ({"q": "odd"}, {"q": "odd", "view": "table", "columns": "comment,see"},
                  {"entity": "javascript:document.title=1"}, {"q": MARKUP + " odd"},
                  {"document": "javascript:" + MARKUP}):
        page.visit(**place)
        page.sees("onerror=document.title=1>")
        assert not page.texts("main img, main script")
        assert not page.texts("a:not([href^='./'], [href^='http'], [download], #bottom a, .skip)")


def test_the_syntax_sheet_runs(page, api):
    page.visit(page="syntax")
    examples = page.texts(".sheet dt")
    assert len(examples) > 15
    for example in examples:
        assert api.get("/search", q=example)["query"] == example


def test_from_a_term_to_its_documents_and_back(page):
    page.visit(q="tower is:class")
    assert page.texts(".hit .origin") == ["40 uses · 1 document"]
    page.press("Tower", "//main")
    assert page.texts(".figures dd") == ["40", "40", "1"]
    assert page.texts(".bars a") == ["data", "city", "floors", "label"]
    page.press("All documents that use it")
    page.sees("40 uses", ".hit")
    page.press("data", "//main")
    page.sees("Classes that it populates")
    page.press("floors", "//main")
    page.sees("Classes used with it")
    page.press("Everything that has it")
    page.sees("40 results")


def test_statistics(page):
    page.visit(page="statistics")
    assert page.texts(".bars small")[0] == "40" and "turtle" in page.texts(".bars bdi")
    shown = len(page.texts(".bars li"))
    page.press("Longer lists")
    assert len(page.texts(".bars li")) > shown
    page.press("Documents")
    assert set(page.texts(".bars small")) == {"1"}
    page.press("example.org", "//main")
    assert page.texts(".hit h2") == ["data"]


def test_evidence(page):
    page.visit(page="evidence")
    page.find("textarea").send_keys(f"<{EX}tower1> <{EX}floors> 13, 14 .", Keys.TAB, Keys.ENTER)
    page.sees("Part of it has a source")
    assert sorted(page.texts(".molecule p")) == ["1 sourceexample.org/data", "no source"]
    page.press("Try an example")
    page.sees("All of it has a source")


def test_a_private_store_asks_for_its_token(page, api):
    page.visit(q="hidden", store="vault")
    sign_in(page, api.token)
    page.sees("1 result")


def test_openrefine_opens_the_entity_whatever_signs_its_id_has(page, api):
    iri = EX + "C++?a=1&store=b%20é#it"
    label = f'<{iri}> <http://www.w3.org/2000/01/rdf-schema#label> "Signed" .'
    assert api.request("PUT", "/graphs?default&store=signs", label)[0] == 201
    view = api.get("/reconcile/", store="signs")["view"]["url"]
    page.driver.get(page.driver.execute_script(
        "return encodeURI(arguments[0].replace('{{id}}', arguments[1]))", view, iri))
    page.sees("Signed", "h1")


def test_an_empty_store_says_how_to_fill_it(chromium, lodeseek):
    with Api(lodeseek) as empty:
        chromium.open(empty.url)
        chromium.sees("lodeseek load")


PAGES = [{}, {"q": "magic mountain"}, {"q": "odd OR tower", "by": "floors"}, {"q": "(floors>)"},
         {"q": "odd", "view": "table"}, {"entity": EX + "davos"}, {"entity": EX + "long"},
         {"document": EX + "data"}, {"page": "syntax"}, {"page": "statistics"},
         {"page": "evidence"}, {"page": "operate"}, {"term": EX + "Odd"}, {"q": "is:class"}]


@pytest.mark.parametrize("width, scheme", [(1366, "light"), (360, "dark")])
def test_every_page_is_accessible_and_fits(page, api, width, scheme):
    axe = axe_source()
    page.emulate(width, scheme)
    page.visit(page="operate")
    sign_in(page, api.token)
    page.sees("Sign out")
    for place in PAGES:
        page.visit(**place)
        assert (page.violations(axe), page.overflows()) == ([], False), place
