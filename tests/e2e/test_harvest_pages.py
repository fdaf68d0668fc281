"""Paged RDF, event streams and Activity Streams."""

import base64
import gzip
import json

import pytest
from crawling import crawl
from publishers import EX, serve, statements
from services import Site, Up, triples

HYDRA = "http://www.w3.org/ns/hydra/core#"
PREFIXES = f"""@prefix tree: <https://w3id.org/tree#> . @prefix ldes: <https://w3id.org/ldes#> .
@prefix as: <https://www.w3.org/ns/activitystreams#> . @prefix : <{EX}> .
"""


@pytest.fixture
def up(lodeseek):
    settings = "[refresh]\nbackoff = 10ms\nattempts = 2\n"
    with Up(lodeseek, settings=settings, allow="127.0.0.1") as running:
        yield running


def catalogue(site, count, style="hydra"):
    """Returns its URL, and the statements of all its pages."""

    def answer(request, asked):
        number = int(asked.get("page", 1))
        own, following = (f"{site.url}/catalog?page={n}" for n in (number, number + 1))
        links = {
            "hydra": f"<{own}> <{HYDRA}next> <{following}> .\n",
            "ckan": f'<{own}> <{HYDRA}nextPage> "{following}" .\n',
        }
        body = triples(f"word{number}", 3) + (links.get(style, "") if number < count else "")
        has_header = style == "header" and number < count
        headers = {"Link": f'<?page={number + 1}>; rel="next"'} if has_header else {}
        request.send(body=gzip.compress(body.encode()), headers={"ETag": '"1"', **headers})

    text = "".join(triples(f"word{number + 1}", 3) for number in range(count))
    return serve(site, "/catalog", answer), set(text.split(" .\n")[:-1])


@pytest.mark.parametrize("style", ["hydra", "ckan", "header"])
def test_all_pages_make_one_source(up, site, lodeseek, style):
    url, published = catalogue(site, 4, style)
    job = up.refresh(url)
    assert (job["state"], job["pages"]) == ("done", 4), job
    assert statements(lodeseek, url) == published
    assert up.refresh(url)["state"] == "unchanged"
    _, published = catalogue(site, 3, style)
    assert up.refresh(url)["removed"] == 3 and statements(lodeseek, url) == published
    assert up.refresh(url, protocol="none")["quads"] <= 4


@pytest.mark.parametrize("style", ["hydra", "ckan", "header"])
def test_a_crawl_follows_pages_at_no_cost_in_depth(site, lodeseek, style):
    url, published = catalogue(site, 5, style)
    assert crawl(lodeseek, url + "?page=1", "--depth", "1")["crawl"]["documents"] == 5
    assert len(lodeseek.hits("word5")) == 3


def test_a_crawl_does_not_replace_a_harvest_with_its_first_page(site, lodeseek):
    url, published = catalogue(site, 2)
    lodeseek.run("refresh", url)
    crawl(lodeseek, url)
    assert published <= statements(lodeseek, url)


@pytest.mark.parametrize("status", [404, 410, 500])
def test_a_missing_page_changes_nothing(up, site, lodeseek, status):
    url, published = catalogue(site, 4)
    up.refresh(url)
    site.put("/catalog?page=4", status=status)
    job = up.refresh(url)
    assert job["state"] == "failed" and f"page 4: the server answered HTTP {status}" in job["error"]
    assert statements(lodeseek, url) == published


def test_json_ld_pages_with_a_remote_context_and_a_bare_collection(up, site, lodeseek):
    links = {name: {"@id": HYDRA + name, "@type": "@id"} for name in ("next", "first", "view")}
    context = site.put("/context", json.dumps({"@context": {**links, "name": EX + "name"}}))
    for number, view in enumerate(({"next": "/list?p=1"}, {})):
        page = {"@id": "/list", "name": str(number), "view": {"@id": f"/list?p={number}", **view}}
        site.put(f"/list?p={number}", json.dumps({"@context": context, **page}))
    assert up.refresh(site.url + "/list?p=0")["quads"] == 2
    assert up.refresh(site.put("/list", f"<> <{HYDRA}first> <?p=0> ."))["quads"] == 2


def test_naming_a_protocol_fetches_an_unchanged_first_page_again(up, site):
    site.put("/2", triples("birch"))
    url = site.put("/1", triples("apple"), headers={"ETag": '"1"', "Link": "</2>; rel=next"})
    assert up.refresh(url, protocol="none")["quads"] == 1
    assert up.refresh(url, protocol="auto")["quads"] == 2


def test_loops_of_pages_stop(up, site):
    for own, following in ("ab", "bc", "cb"):
        site.put(f"/{own}", triples(own) + f"<> <{HYDRA}next> </{following}> .\n")
    assert "loop" in up.refresh(site.url + "/a")["error"]

    def endless(request, asked):
        request.send(body=f"<> <{HYDRA}next> <?n={len(site.requests)}> .\n" + triples("same"))

    assert "loop" in up.refresh(serve(site, "/endless", endless))["error"]


def test_each_page_passes_the_address_guard_and_passwords_stay_home(up, site):
    with Site() as other, Site("127.0.0.2") as forbidden:
        site.put("/1", f"<> <{HYDRA}next> </2> .\n" + triples("a"))
        site.put("/2", f"<> <{HYDRA}next> <{other.url}/3> .\n" + triples("b"))
        other.put("/3", f"<> <{HYDRA}next> <{forbidden.url}/4> .\n" + triples("c"))
        job = up.refresh(site.url.replace("//", "//ann:sesame@") + "/1")
        assert "loopback address" in job["error"] and not forbidden.requests
        password = "Basic " + base64.b64encode(b"ann:sesame").decode()
        assert [request.headers["Authorization"] for request in site.requests] == [password] * 2
        assert other.requests[0].headers["Authorization"] is None


def test_blank_nodes_belong_to_their_page_and_keys_stay_out(up, site, lodeseek):
    site.put("/1?key=sesame123", f'_:a <{EX}p> "1" . <> <{HYDRA}next> </2?token=cursor456> .')
    site.put("/2?token=cursor456", f'_:a <{EX}p> "2" . </2?token=cursor456> <{EX}p> <> .')
    assert up.refresh(site.url + "/1?key=sesame123")["quads"] == 3
    terms = [line.split()[:3] for line in lodeseek.export()]
    assert len({subject for subject, _, _ in terms}) == 3
    assert "cursor456" not in str(terms) and "sesame" not in str(terms)


def version(thing, day, rest=""):
    member = f":{thing}-{day}"
    return (
        f'</stream#it> tree:member {member} . {member} :of :{thing} ;'
        f' :at "2020-01-{day:02}T00:00:00Z" ; :detail [ :name "{thing}{day}" ] {rest} .\n'
    )


def names(lodeseek):
    return sorted(line.split('"')[1] for line in lodeseek.export() if f"<{EX}name>" in line)


def test_a_stream_gives_the_latest_versions_and_resumes(up, site, lodeseek):
    def node(name, members, following=None, **options):
        link = f"<> tree:relation [ tree:node </{following}> ] ." if following else ""
        site.put(f"/{name}", PREFIXES + members + link, **options)

    url = site.put(
        "/stream",
        PREFIXES + "<#it> a ldes:EventStream ; tree:view </root> ; ldes:versionOfPath :of ;"
        " ldes:timestampPath ( :at ) ; ldes:versionDeleteObject :Gone .",
    )
    node("root", "", "1")
    node("1", version("a", 1) + version("b", 2) + "<> ldes:immutable true .", "2")
    node("2", version("a", 3) + version("c", 4), "3", headers={"Cache-Control": "immutable"})
    node("3", version("c", 5, "; a :Gone") + version("d", 6))
    assert up.refresh(url)["state"] == "done"
    assert names(lodeseek) == ["a3", "b2", "d6"]
    assert up.refresh(url)["state"] == "unchanged"

    node("3", version("c", 5, "; a :Gone") + version("d", 6) + version("b", 7), "4")
    node("4", version("d", 8, "; a :Gone") + version("c", 4) + "</stream#it> tree:member </m> .")
    site.put("/m", PREFIXES + '</m> :name "apart" .')
    assert up.refresh(url)["state"] == "done"
    assert names(lodeseek) == ["a3", "apart", "b7"] and len(lodeseek.export()) == 9
    assert len(site.asked("/1")) == len(site.asked("/2")) == 1


def test_the_sequence_orders_versions_of_one_time(up, site, lodeseek):
    members = "".join(
        f"<#it> tree:member :v{n} . :v{n} :of :a ; :at '2020-01-01T00:00:00Z' ; :step {n} ;"
        f" :name 'a{n}' ." for n in (2, 10, 1)
    )
    stream = (
        "@prefix old: <http://w3id.org/ldes#> . <#it> a old:EventStream ; tree:view <> ;"
        " old:versionOfPath :of ; old:timestampPath :at ; old:sequencePath :step ."
    )
    assert up.refresh(site.put("/stream", PREFIXES + stream + members))["state"] == "done"
    assert names(lodeseek) == ["a10"]


def test_a_root_may_bear_the_name_of_its_folder(up, site, lodeseek):
    site.put("/tree/a", PREFIXES + "</tree/> tree:member :a . :a :name 'leaf' .")
    url = site.put("/tree.ttl", PREFIXES + "</tree/> tree:relation [ tree:node </tree/a> ] .")
    assert up.refresh(url)["state"] == "done"
    assert names(lodeseek) == ["leaf"]
    site.put("/tree/a", PREFIXES + ":a :name 'leaf' .")
    assert "name no tree:member" in up.refresh(url)["error"]


def test_a_member_takes_in_what_its_page_says_of_its_thing(up, site, lodeseek):
    stream = PREFIXES + (
        "<#it> a ldes:EventStream ; tree:view <> ; ldes:versionOfPath :of ; :name 'stream' ;"
        " ldes:timestampPath :at ; ldes:versionDeleteObject :Gone ."
    )
    about_a = ":a :name 'a' ; :near :b, :b-2 ; :in <#it>, :town . :town :name 'town' ."
    about_b = ":b :name 'b' ; :in :town ; :part :door . :door :name 'door' ."
    first = stream + version("a", 1) + about_a + version("b", 2) + about_b
    assert up.refresh(site.put("/stream", first))["state"] == "done"
    assert names(lodeseek) == ["a", "a1", "b", "b2", "door", "town"]

    url = site.put("/stream", first + version("b", 3, "; a :Gone"))
    assert up.refresh(url)["state"] == "done"
    assert names(lodeseek) == ["a", "a1", "town"]

    crowd = ", ".join(str(number) for number in range(5001))
    site.put("/stream", stream + version("c", 4, "; :in :city") + f":city :has {crowd} .")
    assert "too many statements" in up.refresh(url)["warning"]


def test_a_plain_tree_is_read_whole_each_time(up, site, lodeseek):
    url = site.put("/t", PREFIXES + "<#c> tree:view <> . <> tree:relation [ tree:node </leaf> ] .")
    for members in ("ab", "b"):
        leaf = "".join(f'</t#c> tree:member :{m} . :{m} :name "{m}" .' for m in members)
        site.put("/leaf", PREFIXES + leaf + "<> tree:relation [ tree:node </t> ] .")
        assert up.refresh(url)["state"] == "done" and names(lodeseek) == list(members)


def test_activities_are_read_backwards_as_far_as_the_last_run(up, site, lodeseek):
    context = site.put("/context", json.dumps({"@context": {"label": EX + "name", "id": "@id"}}))
    pages = []

    def manifest(name, label):
        site.put(f"/{name}", json.dumps({"@context": context, "id": f"/{name}", "label": label}))

    def add_page(*activities):
        items = [
            {
                "type": kind,
                "object": {"id": f"{site.url}/{name}", "type": "Manifest"},
                "target": {"id": f"{site.url}/moved"},
                "endTime": f"2020-01-{len(pages) + 1:02}T00:00:{n:02}Z",
            }
            for n, (kind, name) in enumerate(activities)
        ]
        page = {"type": "OrderedCollectionPage", "orderedItems": items}
        page.update({"prev": {"id": pages[-1]}} if pages else {})
        pages.append(site.put(f"/page{len(pages)}", json.dumps(page)))
        collection = {
            "@context": "http://iiif.io/api/discovery/1/context.json",
            "type": "OrderedCollection",
            "last": {"id": pages[-1]},
        }
        return site.put("/activity", json.dumps(collection))

    for name in ("a", "b", "c", "d", "moved"):
        manifest(name, name)
    add_page(("Create", "a"), ("Create", "b"), ("Create", "c"), ("Delete", "c"))
    url = add_page(("Delete", "b"), ("Create", "c"), ("Update", "a"), ("Create", "d"))
    assert up.refresh(url)["state"] == "done" and names(lodeseek) == ["a", "c", "d"]
    assert len(site.asked("/a")) == 1 and not site.asked("/b")

    manifest("a", "a2")
    add_page(("Update", "a"), ("Move", "c"), ("Create", "missing"))
    job = up.refresh(url)
    assert names(lodeseek) == ["a2", "d", "moved"]
    assert job["skipped"] == 1 and "HTTP 404" in job["warning"]
    assert len(site.asked("/page0")) == 1
