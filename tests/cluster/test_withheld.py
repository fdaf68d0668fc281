"""What a store withholds leaves its copy in a cluster at the next feed."""

from clustering import Copy
from harness.opensearch_nodes import Nodes
from store_files import load_text
from test_withholding import EX, RECORD, SOURCE, WHOLE, WORDS, leaks, withhold


def words_in(server):
    asked = [("/entity", {"iri": iri}) for iri in (RECORD, EX + "object/18", EX + "twin")]
    asked += [("/document", {"url": SOURCE})]
    for word in WORDS:
        asked += [("/suggest", {"q": word[:6]}), ("/search", {"q": word[:-1] + "x"}),
                  ("/search", {"q": word[:6] + "*"})]
    return leaks(str([server.reply(path, **parameters) for path, parameters in asked]))


def test_the_copy_loses_it_too(tmp_path):
    with Nodes(1, "512m", "-XX:TieredStopAtLevel=1") as nodes:
        copy = Copy(tmp_path, nodes.urls, "withheld")
        load_text(copy, SOURCE, WHOLE)
        copy.run("cluster", "build")
        with copy.servers() as (_, remote):
            assert len(words_in(remote)) > 8
            withhold(copy)
            copy.run("cluster", "feed")
            assert words_in(remote) == []
            assert remote.hits("Ming") == [EX + "object/18"]
