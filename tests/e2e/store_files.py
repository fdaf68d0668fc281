"""Documents and look-ups that the tests of storage share."""

LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"


def document(count, word, first=0):
    """Labelled entities, each of which links to an earlier one."""
    return "".join(
        f'<http://example.org/e{n}> {LABEL} "{word} number {n}" .\n'
        f"<http://example.org/e{n}> <http://example.org/knows> <http://example.org/e{n // 3}> .\n"
        for n in range(first, first + count)
    )


def load_text(lodeseek, source, text, *arguments):
    lodeseek.run("load", "-", "--source", source, *arguments, stdin=text)


def exported(source, text):
    """What `export` gives for a document whose lines are canonical."""
    return sorted(f"{line[:-1]}<{source}> ." for line in set(text.splitlines()))


def total(lodeseek, query):
    return lodeseek.json("search", query, "--count", "exact", "--relax=false")["total"]


def store_files(lodeseek, store="default"):
    return {path for path in (lodeseek.data / "stores" / store).rglob("*") if path.is_file()}


def segment_files(lodeseek):
    """The largest comes first."""
    files = [path for path in store_files(lodeseek) if path.parent.name == "segments"]
    return sorted(files, key=lambda path: path.stat().st_size, reverse=True)
