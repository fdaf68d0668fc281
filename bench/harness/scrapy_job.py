"""Run by Scrapy's own Python: follows the IRIs of N-Triples on the seeds' hosts, storing nothing.
It prints how many documents it fetched, and the monotonic times of its first and last answers."""

import re
import sys
import time
from collections.abc import Iterator
from typing import Any

import scrapy
import scrapy.crawler

LINK = re.compile(rb"<(http://127\.[^>#]*)")
SETTINGS = {
    "CONCURRENT_REQUESTS": 100,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
    "DOWNLOAD_DELAY": 0,
    "COOKIES_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "LOG_LEVEL": "ERROR",
    "ROBOTSTXT_OBEY": True,
    "TELNETCONSOLE_ENABLED": False,
}
times: list[float] = []


class Links(scrapy.Spider):  # type: ignore[misc]
    name = "links"
    start_urls = sys.argv[1:]
    # Cheaper than making requests for Scrapy's own filter to drop.
    seen = {url.encode() for url in start_urls}
    roots = tuple(seen)

    def parse(self, response: Any) -> Iterator[Any]:
        times.append(time.monotonic())
        for url in set(LINK.findall(response.body)) - self.seen:
            self.seen.add(url)
            if url.startswith(self.roots):
                yield scrapy.Request(url.decode(), dont_filter=True)


if __name__ == "__main__":
    process = scrapy.crawler.CrawlerProcess(SETTINGS)
    process.crawl(Links)
    process.start()
    print(len(times), times[0], times[-1])
