"""Searching by place."""

import itertools
import json
import math
import random

import pytest

from searching import EX, Searcher

PREFIXES = """
@prefix geo: <http://www.w3.org/2003/01/geo/wgs84_pos#> .
@prefix georss: <http://www.georss.org/georss/> .
@prefix gsp: <http://www.opengis.net/ont/geosparql#> .
@prefix schema: <https://schema.org/> .
"""
PLACES = PREFIXES + """
:rome rdfs:label "Rome" ; geo:lat 41.9 ; geo:long 12.5 ; georss:point "41.9 12.5" .
:romeo rdfs:label "Rome, a poem" .
:ostia rdfs:label "Ostia harbour" ; georss:point "41.75 12.29" .
:tivoli rdfs:label "Tivoli" ; schema:geo [ a schema:GeoCoordinates ;
    schema:latitude "41,96" ; schema:longitude "12,80" ] .
:anzio rdfs:label "Anzio harbour" ; wdt:P625 "Point(12.62 41.45)"^^gsp:wktLiteral .
:veii rdfs:label "Veii" ; gsp:hasGeometry :g1 .
:g1 gsp:asWKT "<http://www.opengis.net/def/crs/EPSG/0/4326> POINT Z (42.02 12.39 100)" .
:nemi rdfs:label "Nemi" ; gsp:asGeoJSON '{"type": "Point", "coordinates": [12.7, 41.72]}' .
:crater rdfs:label "Crater" ; wdt:P625 "<http://www.wikidata.org/entity/Q405> Point(12.5 41.9)" .
:grid gsp:asWKT "<http://www.opengis.net/def/crs/EPSG/0/3857> POINT(12.5 41.9)" .
:broken gsp:asWKT "POINT(12.5", "POINT(12.5 141.9)" ; georss:point "41.9" .
:chain rdfs:label "Chain" ; schema:location [ geo:lat 10 ; geo:long 40 ],
    [ geo:lat 20 ; geo:long 30 ] .
:fiji gsp:asWKT "MULTIPOLYGON(((177 -19, 180 -19, 180 -16, 177 -19)), \
((-180 -19, -178 -19, -180 -16, -180 -19)))" .
:strait georss:box "64 170 67 -168" .
:park schema:geo [ a schema:GeoShape ; schema:polygon "50,5 50,7 52,7 50,5" ] .
:cap gsp:asWKT "POLYGON((0 -80, 120 -80, -120 -80, 0 -80))" .
:camp geo:lat 89.9 ; geo:long -170 .
"""
QUERIES = {
    "(near:Rome)": "rome veii ostia tivoli nemi anzio",
    f"(near:<{EX}rome> within 20km)": "rome veii",
    "(near:41.9,12.5 within 15mi)": "rome veii ostia",
    "(near:41.9, 12.5 within 100 m)": "rome",
    "(near:Rome) -(near:Rome within 30km)": "anzio",
    "(near:41°54'N 12°30'E within 0km)": "rome",
    "(near:41° 45′ 0″ N, 12° 17′ 24″ E within 1,5km)": "ostia",
    "(near:Atlantis)": "",
    "(box:9,39,11,41)": "chain",
    "(box:9,29,11,31)": "",
    "(box:-18,-179,-17,-170)": "fiji",
    "(box:-18,0,-17,170)": "",
    "(box:60,179,70,-179)": "strait",
    "(near:65,-167 within 60km)": "strait",
    "(near:51,6 within 1m)": "park",
    "(near:-90,0 within 1km)": "cap",
    "(near:89.9,10 within 23km)": "camp",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Searcher(tmp_path_factory.mktemp("places") / "data").state(PLACES)


@pytest.mark.parametrize("query", QUERIES)
def test_every_form_is_found_and_the_nearest_comes_first(store, query):
    assert store.ranked(query) == QUERIES[query].split()


def test_hits_say_where_they_are(store):
    answer = store.answer("harbour (near:Rome)", "--sort=-distance")
    assert answer["understood"][0]["note"] == "Within 100 km of Rome, at 41.9, 12.5."
    assert [(hit["location"], round(hit["distance_km"])) for hit in answer["hits"]] == [
        ({"lat": 41.45, "long": 12.62}, 51), ({"lat": 41.75, "long": 12.29}, 24)]
    hit, = store.answer("(box:49,4,51,6)")["hits"]
    assert hit["location"] == {"lat": 51, "long": 6} and "distance_km" not in hit


def test_matches_with_no_place_come_last(store):
    assert store.ranked("poem OR (near:Rome within 20km)", "--sort=distance") == [
        "rome", "veii", "romeo"]


def test_geojson(store):
    def features(query):
        collection = json.loads(store.run("search", "--format=geojson", query).stdout)
        assert collection["type"] == "FeatureCollection"
        return collection["features"]

    rome, veii = features("(near:Rome within 20km)")
    assert rome["geometry"] == {"type": "Point", "coordinates": [12.5, 41.9]}
    assert (veii["properties"]["label"], round(veii["properties"]["distance_km"])) == ("Veii", 16)
    assert features("(box:60,179,70,-179)")[0]["bbox"] == [170, 64, -168, 67]
    assert features("poem")[0]["geometry"] is None
    assert features("(near:0,0)") == []


@pytest.mark.parametrize("query, options, cause", [
    ("(near:95,12)", [], "latitude"),
    ("(near:Rome within 50)", [], "km, m or mi"),
    ("(box:1,2,3)", [], "SOUTH,WEST,NORTH,EAST"),
    ("(box:50,0,40,10)", [], "SOUTH,WEST,NORTH,EAST"),
    ("harbour", ["--sort=distance"], "near"),
])
def test_refusals_name_their_cause(store, query, options, cause):
    assert cause in store.refusal(query, *options)


def test_an_archive_keeps_its_own_boxes(tmp_path):
    store = Searcher(tmp_path / "data").state(':letter :box "12" ; :near "window" .')
    assert store.found("(box:12) (near:window)") == "letter"


def km_between(a, b):
    def vector(latitude, longitude):
        up, along = math.radians(latitude), math.radians(longitude)
        return math.cos(up) * math.cos(along), math.cos(up) * math.sin(along), math.sin(up)

    return 2 * 6371.0088 * math.asin(min(1, math.dist(vector(*a), vector(*b)) / 2))


def test_random_places_agree_with_a_scan(tmp_path):
    chance = random.Random(16)

    def point():
        return round(chance.uniform(-90, 90), 4), round(chance.uniform(-180, 180), 4)

    store, places = Searcher(tmp_path / "data"), {}
    # The last round replaces the first source.
    for source in (0, 1, 0):
        fresh = {f"p{source}x{i}": [point() for _ in range(chance.randint(1, 3))]
                 for i in range(300)}
        places |= fresh
        store.state(PREFIXES + "".join(f':{name} georss:point "{latitude} {longitude}" .\n'
                                       for name, own in fresh.items()
                                       for latitude, longitude in own), f"{EX}source{source}")
    for _ in range(20):
        centre, km = point(), chance.choice([500, 1500, 4000, 9000, 21000])
        nearest = sorted((min(km_between(centre, one) for one in own), name)
                         for name, own in places.items())
        expected = [name for distance, name in nearest if distance <= km]
        query = f"(near:{centre[0]},{centre[1]} within {km}km)"
        assert store.ranked(query) == expected
        page = store.answer(query, "--limit=5", "--offset=2", "--relax=false")
        assert [hit["iri"].removeprefix(EX) for hit in page["hits"]] == expected[2:7]
        (south, west), (north, east) = sorted([point(), point()])
        assert set(store.ranked(f"(box:{south},{west},{north},{east})")) == {
            name for name, own in places.items()
            if any(south <= latitude <= north and (longitude - west) % 360 <= (east - west) % 360
                   for latitude, longitude in own)}


def test_a_crowded_town_agrees_with_a_scan(tmp_path):
    """It lies on the date line, many of its points coincide, and its words are rare or common."""
    chance = random.Random(16)

    def point():
        return round(chance.gauss(64, 0.2), 2), round((chance.gauss(0, 0.4) % 360) - 180, 2)

    store, places = Searcher(tmp_path / "data"), {}
    for source in (0, 1, 0):
        fresh = {f"p{source}x{i}": ("inn" if i % 100 == 0 else "barn" if i % 2 else "mill", point())
                 for i in range(2000)}
        places |= fresh
        store.state(PREFIXES + "".join(f':{name} :use "{word}" ; georss:point "{y} {x}" .\n'
                                       for name, (word, (y, x)) in fresh.items()),
                    f"{EX}source{source}")
    for word, km in itertools.product(["", "inn", "barn"], [2, 20, 200]):
        centre = [degrees + chance.uniform(-0.004, 0) for degrees in point()]
        nearest = sorted((km_between(centre, at), name)
                         for name, (use, at) in places.items() if word in ("", use))
        expected = [name for distance, name in nearest if distance <= km]
        query = f"{word} (near:{centre[0]},{centre[1]} within {km}km)"
        page = store.answer(query, "--sort=distance", "--offset=3", "--relax=false")
        assert [hit["iri"].removeprefix(EX) for hit in page["hits"]] == expected[3:13]
        assert min(page["total"], 1001) == min(len(expected), 1001)
        assert store.answer(query, "--count=exact", "--relax=false")["total"] == len(expected)
