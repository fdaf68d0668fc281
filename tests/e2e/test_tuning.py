"""Synonyms, boosts and exclusions, and the explanation of scores."""

import json
import threading

import pytest

from api import Api
from searching import EX, PREFIXES, Searcher

DATA = """
    :car a :Painting ; rdfs:label "Red car" ; :subject "cars" ; :owner :house .
    :auto a :Print ; rdfs:label "Old automobile" ; :subject "automobile" ; :owner :lender .
    :motor a :Print ; rdfs:label "Study of a motor vehicle" ; :status "draft" .
    :apart rdfs:label "Vehicle without a motor" .
    :nyc rdfs:label "New York City" . :view rdfs:label "View of New York City at dusk" .
    :map rdfs:label "NYC by bus" ; :size 2 .
    :apple rdfs:label "Big green apple" .
    :grey rdfs:label "Grey day" . :gray rdfs:label "Gray day" . :grays rdfs:label "Two grays" .
    :lisa1 a :Print ; rdfs:label "Mona Lisa" ; :owner :lender .
    :lisa2 a :Painting ; rdfs:label "Mona Lisa" ; :owner :house .
    :house rdfs:label "House" . :lender rdfs:label "Lender" .
    :x7 a :Painting ; rdfs:label "Ann Secret" ; :status "draft" ; :birthPlace :nyc .
    :other rdfs:label "Secret (film)" . :Mona a owl:Class ; rdfs:label "Mona" .
""" + "".join(f":fan{n} :likes :x7 ." for n in range(30))
SYNONYMS = """# Vehicles
car, automobile, motor vehicle
big apple, NYC, New York City
gray => grey
picture => painting, print
"""


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    store = Searcher(tmp_path_factory.mktemp("tuning") / "data").state(DATA)
    store.run("load", "--store=other", "--source", EX, "-", stdin=PREFIXES + DATA)
    return store


@pytest.fixture
def store(loaded):
    (loaded.data / "lodeseek.conf").unlink(missing_ok=True)
    return loaded


def tune(store, settings, synonyms=SYNONYMS):
    (store.data / "synonyms.txt").write_bytes(
        synonyms.encode() if isinstance(synonyms, str) else synonyms)
    (store.data / "lodeseek.conf").write_text("[query]\n" + settings + "\n")


@pytest.mark.parametrize("query, hits", [
    ("cars", "auto car motor"),
    ("motor vehicle", "apart auto car motor"),
    ("vehicle motor", "apart motor"),
    ("old car", "auto"),
    ('"car"', "car"),
    ("car*", "car"),
    ("nyc dusk", "view"),
    ("Big Apple", "apple map nyc view"),
    ("big OR apple", "apple"),
    ("gray day", "grey"),
    ("grey", "grey"),
    ("grays", "gray grays grey"),
    ("(subject:car)", "auto car"),
    ('(subject:"car")', "car"),
    ("(type:print) -car", "lisa1"),
    ("(label:old car)", "auto"),
    ("mona (type:picture)", "lisa1 lisa2"),
])
def test_synonyms(store, query, hits):
    tune(store, "synonyms = synonyms.txt")
    assert store.found(query) == hits


def test_typed_words_come_first_and_synonyms_are_shown(store):
    tune(store, "synonyms = synonyms.txt")
    answer = store.answer("car")
    assert answer["hits"][0]["iri"] == EX + "car"
    assert answer["notes"] == ['"car" was also searched as "automobile" or "motor vehicle".']
    assert store.ranked("NYC") == ["nyc", "map", "view"]
    assert store.answer("olld car")["relaxed"] == "old car"


@pytest.mark.parametrize("saved", [
    "\ufeffcar,automobile\r\n", "x, y\rcar, automobile", "  car ,\u00a0automobile ,,\t\n\n",
    '"car","automobile"', "car, automobile # the same", "CAR，Automobile", "car=>car,automobile",
    "car => car\ncar => automobile", "&, and\na\\,b, c\ncar, automobile\nalone",
])
def test_files_as_they_are_saved(store, saved):
    tune(store, "synonyms = synonyms.txt", saved)
    assert store.found("car") == "auto car"


@pytest.mark.parametrize("line, cause", [
    (b"a => b => c", "only one =>"), (b"a =>", "both sides"), (b"=> a", "both sides"),
    (b"a; b", "comma"), (b"a\tb", "tab"), (b"a, b -> c", "=>"), (b"caf\xe9, bar", "UTF-8"),
    (b"a " * 17 + b", b", "16 words"), (b",".join(b"w%d" % n for n in range(202)), "200"),
])
def test_a_broken_file_names_its_line(store, line, cause):
    tune(store, "synonyms = synonyms.txt", b"# one\r\n\r\n" + line)
    message = store.refusal("car")
    assert "synonyms.txt, line 3: " in message and cause in message


@pytest.mark.parametrize("line", [
    "boost = (type:print)", "boost = (type:print)^1,5", "boost = (type:print)^1e9",
    "boost = (type:print)^2 (type:painting)", "exclude = (status:draft", "exclude = (size>)",
])
def test_a_broken_rule_names_its_line(store, line):
    tune(store, line)
    assert "lodeseek.conf, line 2: " in store.refusal("car")


def test_boosts_order_words_names_and_completions(store):
    for settings, first in [("(owner:house)^2", "lisa2"), ("(owner:house)^-2", "lisa1"),
                            ("(owner:house)^2, (^likes:*)^1 (type:print)^3", "lisa1")]:
        tune(store, "boost = " + settings)
        for query in ("Mona Lisa", "lisa", "(label:lisa)"):
            assert store.ranked(query)[0] == first and store.found(query) == "lisa1 lisa2"
        assert store.json("suggest", "mona l")["suggestions"][0]["iri"] == EX + first


def test_spelling_orders_the_hits_that_boosts_do_not_part(tmp_path):
    store = Searcher(tmp_path / "data").state('''
        :fields rdfs:label "Ann Fields" ; :owner "house" . :field rdfs:label "Bo Field" .
        :henry rdfs:label "Henry J. A. Fielding" ; :owner "house" .
        :sarah rdfs:label "Sarah B. C. D. Fielding" . :other :size 1 .''')
    plain = store.ranked("fielding")
    assert list(plain[:2]) == ["henry", "sarah"]
    for boost in ("(size:*)^2", "(label:*)^2"):
        tune(store, "boost = " + boost)
        assert store.ranked("fielding") == plain
    tune(store, "boost = (owner:house)^10")
    assert list(store.ranked("fielding")) == ["henry", "fields", "sarah", "field"]


def test_a_prominent_surname_yields_to_a_boost(store):
    for boost, first in [("(owner:house)^2", "x7"), ("(status:draft)^-2", "other")]:
        tune(store, "boost = " + boost)
        assert store.ranked("Secret")[0] == first


def test_files_may_be_saved_as_windows_unicode(store):
    tune(store, "", SYNONYMS.replace("\n", "\r\n").encode("utf-16"))
    (store.data / "lodeseek.conf").write_text("[query]\r\nsynonyms = synonyms.txt", "utf-16")
    assert store.found("cars") == "auto car motor"


def test_excluded_records_are_found_by_no_route(store):
    def ways(api):
        queries = json.dumps({"q": {"query": "Ann Secret"}, "id": {"query": EX + "x7"}})
        # Other records still show their links to it.
        link = f'"value":"{EX}x7","label"'
        return [api.fetch(path, **asked)[2].replace(link, "") for path, asked in [
            ("/search", {"q": "Ann Secret"}), ("/search", {"q": "Secret"}),
            ("/search", {"q": "ann secrett"}), ("/search", {"q": "*", "format": "csv"}),
            ("/search", {"q": "*", "about": EX + "fan1"}),
            ("/suggest", {"q": "ann s"}), ("/suggest", {"q": "(likes:ann"}),
            ("/reconcile", {"queries": queries}),
            ("/reconcile/default/suggest/entity", {"prefix": EX + "x7"}),
            ("/sparql", {"query": 'SELECT ?x { ?x lodeseek:search "secret" }'})]]

    with Api(store) as api:
        assert [body for body in ways(api) if "org/x7" not in body] == []
        assert "answer" in api.get("/search", q="where was Ann Secret born")
        tune(store, f"exclude = (status:draft) (type:painting)\nexclude = iri:<{EX}lisa2>")
        assert [body for body in ways(api) if "org/x7" in body] == []
        assert "answer" not in api.get("/search", q="where was Ann Secret born")
        answer = api.get("/search", q="(type:painting OR print)", facets="type")
        assert answer["total"] == 4
        assert [value["count"] for value in answer["facets"]["type"]] == [3, 1]
        assert api.get("/entity", iri=EX + "x7")["label"] == "Ann Secret"


def test_a_store_has_its_own_rules_as_well(store):
    tune(store, "exclude = (type:painting)\n[query other]\nexclude = (status:draft)\n"
         "synonyms = synonyms.txt")
    assert store.found("automobile OR study") == "auto motor"
    assert store.found("car") == ""
    assert store.found("car", "--store=other") == "auto"


def test_a_running_server_follows_changes_and_survives_mistakes(store):
    def found(api):
        answer = api.get("/search", q="car")
        return sorted(hit["iri"].removeprefix(EX) for hit in answer["hits"]), answer.get("notes")

    with Api(store) as api:
        assert found(api) == (["car"], None)
        for word, hit in [("automobile", "auto"), ("study     ", "motor")]:
            tune(store, "synonyms = synonyms.txt", "car, " + word)
            assert found(api)[0] == sorted(["car", hit])
        tune(store, "synonyms = synonyms.txt\nexclude = (type:painting)", "\ncar => a => b")
        hits, notes = found(api)
        assert hits == ["motor"] and "synonyms.txt, line 2 has a mistake" in notes[-1]
        assert "line 2: a line may have only one =>" in api.log()
        tune(store, "exclude = (type:painting", "car, automobile")
        hits, notes = found(api)
        assert hits == ["auto"] and "lodeseek.conf, line 2" in notes[-1]
        tune(store, "")
        assert found(api) == (["car"], None)


def test_a_slow_save_lifts_no_exclusion(store):
    tune(store, "exclude = (type:painting)")
    path = store.data / "lodeseek.conf"
    with Api(store) as api:
        saving = threading.Timer(0.15, path.write_text, [path.read_text()])
        path.write_text("")
        saving.start()
        assert api.get("/search", q="(type:painting)")["total"] == 0
        saving.join()


@pytest.mark.parametrize("query, options, kinds", [
    ("red car", [], {"name", "boost"}),
    ("study motor", [], {"word", "nearness"}),
    ("old car", [], {"word", "synonym"}),
    ("(label:mona) lisa", [], {"clause"}),
    ("Secret", [], {"order", "rank"}),
    ("mona", [], {"order"}),
    ("(old study) OR lisa OR old", [], {"word"}),
    ("(any:old red day)", [], {"clause"}),
    ("lisa", ["--sort=owner", "--offset=1"], {"word"}),
])
def test_explanations_add_up(store, query, options, kinds):
    tune(store, "synonyms = synonyms.txt\nboost = (owner:house)^2 (type:print)^-0.5")
    hits = store.answer(query, "--explain", *options)["hits"]
    assert kinds <= {part["kind"] for hit in hits for part in hit["explanation"]}
    for hit in hits:
        assert sum(part["points"] for part in hit.pop("explanation")) == pytest.approx(hit["score"])
    assert hits == store.answer(query, *options)["hits"]


def test_explain_tells_of_a_rule_that_names_nothing(store):
    tune(store, "exclude = (statsu:draft)")
    assert 'line 2 of the settings: No property in use is called "statsu"' in store.run(
        "search", "--explain", "car").stdout
    with Api(store) as api:
        assert api.get("/search", q="car", explain="true")["hits"][0]["explanation"]


def test_a_model_chooses_what_a_hit_shows(tmp_path):
    store = Searcher(tmp_path / "data").state("""
        :a rdfs:label "Item 17" ; :display "Blue vase" ; rdfs:comment "Imported" ; :price 12 ;
            :wall [ :text "Fine." ] ; :thumb "http://example.org/a.jpg" ; :room :r .
        :r :floor 2 .""")
    tune(store, f"prefixes = ex={EX}\n[model house]\nname = ex:display\nimage = ex:thumb\n"
         "description = ex:wall/ex:text\nfact = On_floor=ex:room/ex:floor\nbookkeeping = ex:price")
    [hit] = store.answer("vase")["hits"]
    assert (hit["label"], hit["description"], hit["image"]) == ("Item 17", "Fine.", EX + "a.jpg")
    store.run("rebuild")
    card = store.answer("blue vase")["entity"]
    assert card["label"] == "Blue vase"
    assert {fact["property_label"]: fact["value"] for fact in card["facts"]} == {"On floor": "2"}


def test_an_own_name_with_no_language_suits_every_reader(tmp_path):
    store = Searcher(tmp_path / "data").state("""
        :a rdfs:label "Item 17"@en, "Stück 17"@de ; :display "Blue vase" .
        :b rdfs:label "Red jug"@en ; :display "Roter Krug"@de .""")
    tune(store, f"prefixes = ex={EX}\n[model house]\nname = ex:display")
    store.run("rebuild")
    for language, labels in [("en", ["Blue vase", "Red jug"]), ("de", ["Blue vase", "Roter Krug"])]:
        answer = store.answer("vases OR jug", "--lang", language)
        assert sorted(hit["label"] for hit in answer["hits"]) == labels
        assert "urn:lodeseek" not in json.dumps(answer)
    assert store.answer("Blue vase")["entity"]["label"] == "Blue vase"
