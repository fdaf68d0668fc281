"""Crawlers that share nothing with the importer but Redis."""

from crawling import asked, publish
from fleet import Fleet
from services import Site, triples, until


def test_bodies_of_every_size_reach_the_importer(tmp_path):
    with Site() as site, Fleet(tmp_path) as fleet:
        machines = [fleet.add_crawler() for _ in range(2)]
        sizes = {"empty": 0, "small": 3, "large": 30000}
        jobs = [
            fleet.ask("refresh", site.put("/" + name, triples(name, count)))
            for name, count in sizes.items()
        ]
        assert [fleet.wait(job)["quads"] for job in jobs] == list(sizes.values())

        site.requests.clear()
        site.put("/dump", triples("dump", 10000))
        seed = publish(site, {"a": ["dump", "b"], "b": []})
        assert fleet.wait(fleet.ask("crawl", seed, "--delay", "0.05"))["quads"] == 10004
        times = [request.time for request in site.requests]
        assert sorted(asked(site)) == ["/a", "/b", "/dump"]
        assert all(later - earlier >= 0.05 for earlier, later in zip(times, times[1:]))
        for machine in [*machines, fleet.lodeseek]:
            until(lambda: not list(machine.data.glob("spool/*")))
