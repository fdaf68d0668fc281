"""What the tests of crawls share."""

from services import configure

QUICK = "[crawl]\ndelay = 0\nretry = 20ms\n"
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
SEE = "<http://www.w3.org/2000/01/rdf-schema#seeAlso>"


def document(name, *links):
    """Turtle that names the document, and links from it."""
    return f'<#it> {LABEL} "{name}" .\n' + "".join(f"<#it> {SEE} <{link}> .\n" for link in links)


def publish(site, links, **options):
    """Serves a document for each name of the dict, with its links. Returns the first one's URL."""
    urls = [
        site.put("/" + name, document(name, *targets), headers={"ETag": f'"{name}"'}, **options)
        for name, targets in links.items()
    ]
    return urls[0]


def redirect(site, path, target, status=303):
    return site.put(path, status=status, headers={"Location": target})


def sitemap(urls, root="urlset", element="url"):
    entries = "".join(f"<{element}><loc>{url}</loc></{element}>\n" for url in urls)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'<?xml version="1.0"?>\n<{root} xmlns="{namespace}">\n{entries}</{root}>\n'


def crawl(lodeseek, *arguments, settings="", status=0):
    """Runs the command with no pauses, and returns its job. Settings go in [crawl]."""
    configure(lodeseek, QUICK + settings)
    return lodeseek.json("crawl", *arguments, status=status)["jobs"][0]


def start(up, *urls, **options):
    return up.call("POST", "/crawl", {"urls": urls, **options}, status=202)["jobs"][0]


def graphs(lodeseek):
    return {line.rsplit(" ", 2)[1][1:-1] for line in lodeseek.export()}


def stored(lodeseek, site):
    """The paths of the site's documents that the store holds."""
    return {url[len(site.url):] for url in graphs(lodeseek) if url.startswith(site.url + "/")}


def asked(site):
    """The paths that were requested, in order, but for robots.txt."""
    return [request.path for request in site.requests if request.path != "/robots.txt"]
