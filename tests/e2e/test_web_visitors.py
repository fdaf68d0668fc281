"""What visitors do with the web site: narrowing, maps, hierarchies, SPARQL and real data."""

import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from api import Api
from browser import Browser, axe_source
from conftest import Lodeseek
from firefox import Firefox
from services import until

EX = "http://example.org/"
SETTINGS = "[server]\ntitle = Coins & <Co>\nabout = A small <b>collection</b>."
PREFIXES = f"""PREFIX : <{EX}> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
    PREFIX skos: <http://www.w3.org/2004/02/skos/core#> PREFIX dct: <http://purl.org/dc/terms/>
    PREFIX geo: <http://www.w3.org/2003/01/geo/wgs84_pos#>
    PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>"""
LION = f"""{PREFIXES}
    :lion a :Animal ; rdfs:label "Lion"@en, "Löwe"@de ; :gender "female" ;
        :area 1.285411099159757E9 ; :born "-0063-09-23"^^xsd:date ; :code "01000" ;
        :reign "-0027–0014" ."""
WKT = "http://www.opengis.net/ont/geosparql#asWKT"
SAMPLE = LION + f"""
    :film a :Film ; rdfs:label "Lion"@en .
    :europe skos:prefLabel "Europe" . :italy skos:prefLabel "Italy" ; skos:broader :europe .
    :latium skos:prefLabel "Latium" ; skos:broader :italy .
    :coin999 :flaw "cracked" .
    :swing a :Playground, :Spot, <http://example.com/Playground> ; rdfs:label "Swing" ;
        :has :sand, :bench ; <{WKT}> "POINT(12.37 51.33)" ; dct:created "2019-05-01"^^xsd:date .
    :slide a :Playground, :Spot ; rdfs:label "Slide" ; <{WKT}> "POINT(12.41 51.34)" ;
        dct:created "2019-05-01"^^xsd:date .
    :sand rdfs:label "Sand" .""" + "".join(f"""
    :mint{n} a :Mint ; rdfs:label "Mint {n}" ; skos:broader :latium ;
        geo:lat {40 + n / 4} ; geo:long {10 + n % 5} .
    :maker{n} a :Person ; rdfs:label "Maker {n}" ; :school "{'North' if n < 10 else 'South'}" .
    """ for n in range(40)) + "".join(f"""
    :coin{n} a :Coin ; rdfs:label "Coin {n}" ; dct:creator :maker{n % 40} ; :weight {n % 50} ;
        dct:created "{1500 + n % 300}"^^xsd:gYear .""" for n in range(1500))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    lodeseek = Lodeseek(tmp_path_factory.mktemp("visitors") / "data")
    lodeseek.run("load", "--source", EX + "data", "-", stdin=SAMPLE)
    lodeseek.run("load", "--source", EX + "Lion_%2528cat%2529.rdf", "-", stdin=LION)
    return lodeseek


@pytest.fixture(scope="module")
def api(store):
    with Api(store, settings=SETTINGS) as running:
        yield running


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(chromium, api):
    chromium.visit = lambda **place: chromium.open(f"{api.url}/?{urlencode(place)}")
    chromium.place = lambda: dict(parse_qsl(urlsplit(chromium.driver.current_url).query))
    chromium.emulate()
    yield chromium
    assert chromium.complaints() == []


def total(page):
    page.settle()
    return int(re.sub(r"\D", "", page.texts(".total")[0]))


def facet(title):
    return f'//section[h2/bdi="{title}"]'


def retype(page, selector, *keys):
    page.find(selector).send_keys(Keys.CONTROL + "a" + Keys.NULL, Keys.DELETE, *keys)
    page.settle()


def test_a_profile_finds_even_the_rarest_property(api):
    profile = api.get("/search", q="(type:coin)", profile="true", count="exact")["profile"]
    narrows = {each["name"]: each["narrows"] for each in profile["properties"]}
    assert narrows["weight"] and not narrows["flaw"] and "gender" not in narrows
    assert (profile["roles"], profile["has_places"]) == (["creator", "date"], False)
    assert api.get("/search", q="lion", profile="true")["profile"]["languages"] == ["de", "en"]
    [hit] = api.get("/search", q='"Mint 4"', cards="true")["hits"]
    assert hit["location"] == {"lat": 41, "long": 14} and hit["facts"][0]["label"] == "Latium"


def test_the_site_is_its_owners(page):
    page.visit()
    assert page.driver.title == "Coins & <Co>" and page.texts("h1, .brand") == ["Coins & <Co>"] * 2
    assert page.texts(".about") == ["A small <b>collection</b>."]
    assert len({"Playground2", "Spot2"} & set(page.texts(".kinds h3"))) == 1
    assert page.texts(".kinds h3")[0] == "Coin1,500" and "Operate" not in page.texts("#pages a")
    assert "coins by Maker 0" in page.texts(".examples bdi")
    page.press("Sign in")
    page.sees("Token")


def test_one_true_count_and_a_last_page(page):
    page.visit(q="coin")
    assert total(page) == 1500
    loaded = page.script("return performance.getEntriesByType('resource').map(it => it.name)")
    assert not [name for name in loaded if re.search("/(map|earth|codemirror|editor)[.]", name)]
    page.press("Last")
    assert page.texts(".pager span") == ["Page 150 of 150"] and len(page.texts(".hit")) == 10
    assert "Sort by flaw" in page.texts("option")


def test_a_range_control_gives_what_it_showed(page):
    page.visit(q="(weight>=23)")
    bar = page.find('[aria-label="Histogram of Weight"] a')
    counted = int(bar.get_attribute("title").split()[-2])
    bar.click()
    assert total(page) == counted
    page.visit(q="(weight>45)")
    page.press("Set", facet("Weight"))
    assert page.query() == "(weight>45)"
    retype(page, '[data-stays="facet weight"] [name=high]', "47", Keys.ENTER)
    assert total(page) == 60
    retype(page, '[data-stays="facet weight"] [name=low]', "40", Keys.ENTER)
    assert (page.query(), total(page)) == ("(weight:40..47)", 240)


def test_a_facet_opens_in_full_and_follows_its_links(page):
    page.visit(q="(type:coin)")
    page.press("All values of Creator")
    assert len(page.texts(".facet-value")) == 40
    page.find("[type=search]").send_keys("MAK 39")
    assert page.texts(".facet-value") == ["Maker 3937"]
    page.press("Maker 39")
    assert total(page) == 37 and "creator: Maker 39" in page.texts(".understood summary")
    page.driver.back()
    page.choose("Narrow by their…", "school")
    page.press("North", facet("Creator › school"))
    assert total(page) == 380


@pytest.mark.parametrize("q", ['(lion"', "lion :)"])
def test_a_facet_narrows_odd_text_too(page, q):
    page.visit(q=q)
    page.press("Film", facet("Type"))
    assert total(page) == 1


def test_records_and_facets_read_plainly(page, api):
    page.visit(q="swing OR slide")
    assert "bench; Sand" in page.texts(".hit dd") and "POINT" not in page.texts("main")[0]
    assert {"Playgroundexample.org2", "Playgroundexample.com1"} <= set(page.texts(".facet-value"))
    [year] = api.get("/search", q="swing", facets="date")["facets"]["date"]
    assert year["label"] == "2019"
    page.visit(q="(^has:Swing) (label:sand)")
    assert "Has of" in page.texts(".hit dt") and page.texts(".facet") == []


def test_no_results_offer_what_each_chip_rules_out(page):
    page.visit(q="qqq zzz (school:South)")
    page.press("Without qqq zzz: 30 results")
    assert total(page) == 30


def test_a_timeline_orders_and_narrows(page):
    page.visit(q="(type:mint)", view="timeline")
    page.sees("None of these results has a date")
    page.visit(q="(type:coin)", view="timeline")
    page.sees("1,500 results have a date")
    page.press("Timeline")
    assert "1500" in page.texts(".hit dd")
    page.press("1790 to 1799", '//section[contains(@class, "timeline")]')
    assert total(page) == 50 and "1790" in page.texts(".hit dd")


def test_editing_a_query_keeps_what_still_applies(page):
    page.visit(q="(type:coin) (weight>5)", sort="-weight", view="table", columns="weight,flaw")
    retype(page, "#q", "(type:coin) (weight<5)", Keys.ENTER)
    until(lambda: page.place()["q"].endswith("<5)"))
    assert (page.place()["sort"], page.place()["columns"]) == ("-weight", "weight")
    page.visit(q="*", about=EX + "maker1", sort="weight")
    retype(page, "#q", "lion", Keys.ENTER)
    assert page.place() == {"q": "lion"}


def test_the_reader_keeps_their_place(page):
    page.emulate(height=400)
    page.visit(q="(type:coin)")
    page.find('[aria-label="Sort by relevance"]').send_keys(Keys.ARROW_DOWN, Keys.ARROW_DOWN)
    assert "sort" not in page.place()
    page.keys(Keys.ENTER)
    page.settle()
    assert "sort" in page.place() and page.focused() == "Sort by relevance"
    page.press("Maker 12", facet("Creator"))
    assert page.focused() == "Maker 1238"
    page.find(".hit:last-child h2 a").send_keys("")
    name, scroll = page.focused(), page.script("return scrollY")
    page.keys(Keys.ENTER)
    page.sees(name, ".introduction h1")
    page.driver.back()
    until(lambda: page.focused() == name)
    assert page.script("return scrollY") == scroll > 0


def test_a_question_keeps_its_order_when_it_is_narrowed(page):
    page.visit(q="heaviest coin")
    page.press("Maker 1", facet("Creator"))
    assert page.place()["sort"] == "-weight" and "41" in page.texts(".hit:first-child dd")


def test_completions_tell_namesakes_apart_and_offer_values(page):
    page.visit(page="evidence")
    page.find("#q").send_keys("lion")
    until(lambda: {"Lionanimal", "Lionfilm"} <= set(page.texts("[role=option]")))
    page.find('//*[@role="option"][small="film"]', "xpath").click()
    page.sees("Film", ".introduction .chip")
    page.find("#q").send_keys("(gender:f")
    page.sees("female", "[role=option]")
    page.keys(Keys.ARROW_DOWN, Keys.ENTER)
    page.sees("1 result", ".total")


def test_values_are_written_as_people_write_them(page):
    page.visit(entity=EX + "lion")
    values = page.texts(".statements li > bdi")
    assert {"1,285,411,099.16", "September 23, 63 BC", "01000",
            "27 BC – AD 14"} <= set(values)
    assert "example.org/Lion_(cat).rdf" in page.texts(".sources a")
    assert page.texts(".body h2 small") == [str(len(page.texts(".statements dd > ul > li")))]
    page.choose("Language", "German")
    assert page.texts("h1") == ["Löwe"] and "1.285.411.099,16" in page.texts(".statements bdi")


def test_a_map_gathers_its_places_and_searches_an_area(page):
    def mapped():
        return sum(int(size or 1) for size in until(lambda: page.texts(".marker")))

    page.visit(q="(type:mint)")
    page.press("Map")
    assert mapped() == 40 and page.texts(".marker.many")
    surface = page.find(".surface")
    surface.send_keys("+")
    ActionChains(page.driver).move_to_element_with_offset(surface, -300, 0).click_and_hold() \
        .move_by_offset(0, 90).release().perform()
    until(lambda: mapped() < 40)
    in_sight = mapped()
    page.press("Search this area")
    assert total(page) == in_sight == mapped() and page.focused() == "Search this area"
    page.visit(entity=EX + "mint8")
    until(lambda: page.texts(".town"))
    page.press("Mint 8", "//aside")
    assert page.texts(".popup a") == ["Mint 8"]


def test_a_map_comes_as_close_as_its_places_lie(page):
    page.visit(q="(type:spot)", view="map")
    until(lambda: sorted(page.texts(".lone")) == ["Slide", "Swing"])
    assert page.texts(".ruler") == ["200 m"]


def test_a_hierarchy_has_a_breadcrumb_and_a_tree(page):
    page.visit(entity=EX + "latium")
    assert page.texts(".breadcrumbs a") == ["Europe", "Italy"]
    page.press("28 more")
    assert len(set(page.texts(".tree a"))) == 40
    page.press("Europe")
    page.press("Below Italy")
    assert page.texts(".tree a") == ["Italy", "Latium"]


def test_the_sparql_page(page, tmp_path):
    page.visit(page="sparql")
    page.press("Run", "//main")
    assert page.texts("tbody tr")[0] == "Coin1500"
    page.find(".CodeMirror").click()
    page.keys(Keys.CONTROL + "a" + Keys.NULL, "SELECT ?x { ?x broad")
    page.sees("skos:broader", ".CodeMirror-hint-active")
    page.keys(Keys.ENTER, " Ital")
    page.sees("Italy", ".CodeMirror-hint-active")
    page.keys(Keys.ENTER, " ] ", Keys.CONTROL + Keys.ENTER)
    page.sees("Line 2", ".problem")
    assert page.texts(".fault") == ["]"]
    page.keys(Keys.DELETE, "}", Keys.CONTROL + Keys.ENTER)
    page.sees("Latium", "tbody")
    page.open(page.driver.current_url)
    assert page.texts("tbody a") == ["Latium"] and page.place()["query"].startswith("PREFIX skos:")
    page.downloads_to(tmp_path)
    page.press("CSV")
    until(lambda: [file for file in tmp_path.glob("*.csv") if EX + "latium" in file.read_text()])
    for name in page.texts('[aria-label="Examples"] option')[1:]:
        page.choose("Examples", name)
        assert page.texts("tbody tr"), name
    page.visit(page="sparql", query="SELECT * { ?s ?p ?o }")
    page.press("Show more")
    assert len(page.texts("tbody tr")) == 100 and "first 1,000" in page.texts(".total")[0]


@pytest.mark.parametrize("place", [{"q": "*", "about": EX + "italy"},
                                   {"q": "playground", "kind": "term"}, {"q": "uses:gender"}])
def test_any_search_opens_in_the_sparql_page(page, place):
    page.visit(**place)
    names = page.texts(".hit h2")
    page.press("SPARQL", "//main")
    assert page.texts("tbody td:nth-child(2)") == names != []


def test_a_download_is_whole_or_says_why_not(page, store, tmp_path):
    values = ", ".join(map(str, range(10_500)))
    store.run("load", "--store", "large", "--source", EX + "data", "-",
              stdin=f'{PREFIXES} :big rdfs:label "Big one" ; <{EX}1> {values} .')
    page.visit(store="large", entity=EX + "big")
    page.downloads_to(tmp_path)
    page.press("N-Triples")
    until((tmp_path / "Big-one.nt").exists)
    assert len(set((tmp_path / "Big-one.nt").read_text().splitlines())) == 10_501
    page.press("JSON-LD")
    page.sees("too large", ".problem")
    page.press("RDF/XML")
    page.sees("RDF/XML", ".problem")


@pytest.mark.parametrize("start, line", [("", 1), (f"<{EX}a> <{EX}b> <{EX}c> .\n", 2),
                                         ("@prefix : <a:> .\n:a :b 1 .\n", 3)])
def test_evidence_names_the_line_that_lacks_its_full_stop(page, start, line):
    page.visit(page="evidence")
    page.script("document.querySelector('textarea').value = arguments[0]",
                f'{start}<{EX}lion> <{EX}gender> "female"')
    page.press("Find sources")
    page.sees(f"Line {line}:", ".problem")
    page.find("textarea").send_keys(" .", Keys.TAB, Keys.ENTER)
    page.press("example.org/data")
    page.driver.back()
    page.sees("example.org/data", ".molecule")


PAGES = [{}, {"q": "coins by Maker 3", "view": "timeline", "when": "date"},
         {"q": "(type:mint)", "view": "map"}, {"q": "coin", "facet": "creator"},
         {"entity": EX + "mint8"}, {"entity": EX + "europe"},
         {"page": "sparql", "search": "lion"}]


@pytest.mark.parametrize("width, scheme", [(1366, "light"), (360, "dark")])
def test_every_page_is_accessible_and_fits(page, width, scheme):
    axe = axe_source()
    page.emulate(width, scheme)
    for place in PAGES:
        page.visit(**place)
        assert (page.violations(axe), page.overflows()) == ([], False), place


LINKS = """return [...document.querySelectorAll('main a[href^="./"]')].map(link => {
    const counts = link.matches('.facet-value, .kinds h3 a, .offer a');
    const [, inBar] = /: ([\\d,]+) results?$/.exec(link.title) || [];
    return [link.getAttribute('href'), counts ? link.lastChild.textContent : inBar,
            link.hasAttribute('aria-current')];
})"""
ROUTES = {"entity": ("/entity", "iri"), "term": ("/term", "iri"), "document": ("/document", "url")}
WALKS = {
    "nomisma": [{"q": "Rome"}, {"q": "mints near Athens"}, {"q": "(type:person)", "view": "table"},
                {"entity": "http://nomisma.org/id/augustus"}],
    "heritage": [{"q": "works by Remington"}, {"q": "*"},
                 {"entity": "http://data.cartermuseum.org/object/1961_381"},
                 {"term": "http://www.cidoc-crm.org/cidoc-crm/E12_Production"}],
}


def faults_of_links(page, api, seen):
    """Asks the service for what each link of the page would show."""
    for href, count, is_chosen in page.script(LINKS):
        place = dict(parse_qsl(urlsplit(href).query))
        if href in seen or is_chosen:
            continue
        seen.add(href)
        for name in place.keys() & ROUTES:
            path, parameter = ROUTES[name]
            asked = {parameter: place[name], "store": place["store"], "limit": 1}
            if api.request("GET", f"{path}?{urlencode(asked)}", token=False)[0] != 200:
                yield place
        if "q" in place:
            asked = {name: place[name] for name in place.keys() & {"store", "q", "about", "kind"}}
            found = api.get("/search", **asked, limit=0, count="exact")["total"]
            if not found or (count and f"{found:,}" != count):
                yield place, count, found


@pytest.mark.parametrize("name", WALKS)
def test_on_real_data_every_link_leads_to_what_it_counts(page, api, store, real_data, name):
    store.run("load", "--store", name, real_data(name) / ("id" if name == "nomisma" else ""))
    seen = set()
    for place in [{}, {"page": "syntax"}, {"page": "statistics"}, *WALKS[name]]:
        page.visit(store=name, **place)
        assert (page.texts(".problem"), list(faults_of_links(page, api, seen))) == ([], []), place
    assert len(seen) > 200
    if name == "heritage":
        page.visit(store=name, q="works by Remington")
        assert {"Date", "Medium", "Classification"} <= set(page.texts(".facet h2"))


def test_the_main_paths_in_firefox(api, tmp_path):
    with Firefox(tmp_path) as page:
        page.open(api.url)
        page.type("#q", "coins by Maker 3", Keys.ENTER)
        page.sees("creator: Maker 3", ".understood")
        page.type('[aria-label="Sort by relevance"]', Keys.ARROW_DOWN)
        assert "sort" not in page.script("return location.search")
        page.click('[aria-label^="Remove creator"]')
        page.click('[data-stays="facet creator"] a')
        assert page.texts(".total") == ["38 results"] and page.focused() == "Maker 038"
        page.click(".hit h2 a")
        page.sees("Statements")
        page.open(f"{api.url}/?q=mint&view=map")
        page.click(".marker.many")
        page.click(".area button")
        assert 0 < total(page) < 40
        page.click('#pages [href*="sparql"]')
        page.click("main .primary")
        assert page.texts("tbody tr")[0] == "Coin1500"
