"""Follows docs/going-live.md, with a real nginx on loopback.

Its host names stay, and curl and Chromium are told to find them here. Its ports and folders become
the test's own, and the test stands in for systemd."""

import contextlib
import os
import re
import subprocess

import browser
from conftest import BINARY, ROOT
from publishing import Page, free_port
from services import Up, configure, until

COLLECTION = """@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@base <https://data.example.org/> .
<object/17> rdfs:label "Blue vase"; <terms/donor> "Ann Secret" .
<object/a%2Fb,ü> rdfs:label "Green jug" .
"""
# What Debian's nginx.conf gives, and the owner's main site.
FRAME = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    include site.conf;
    server {
        listen 443 ssl; server_name www.example.org; root .;
        ssl_certificate data.example.org.pem; ssl_certificate_key data.example.org.key;
    }
}
"""


class Machine(contextlib.ExitStack):
    def __init__(self, lodeseek, folder):
        super().__init__()
        self.lodeseek, self.folder = lodeseek, folder
        self.ports = {standard: free_port() for standard in (80, 443, 7410)}
        self.nginx = f"/usr/sbin/nginx -e stderr -p {folder} -c nginx.conf"
        self.run("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=data.example.org "
                 "-out data.example.org.pem -keyout data.example.org.key")
        self.save("nginx.conf", FRAME)

    def save(self, name, text):
        text = re.sub(r"(listen |127\.0\.0\.1:)(\d+)", lambda it: (
            f"{it[1].replace('127.0.0.1:', '')}127.0.0.1:{self.ports[int(it[2])]}"), text)
        (self.folder / name).write_text(re.sub("/etc/ssl/(private/)?", "", text))

    def run(self, line, status=0):
        routes = "".join(f" --connect-to :{it}:127.0.0.1:{self.ports[it]}" for it in (80, 443))
        line = line.removeprefix("sudo ").replace("nginx -t", self.nginx + " -t").replace(
            "curl", f"curl -sSf --noproxy '*' --cacert data.example.org.pem{routes}")
        environment = os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}",
                                    "LODESEEK_DATA": str(self.lodeseek.data)}
        done = subprocess.run(line, shell=True, cwd=self.folder, env=environment, text=True,
                              capture_output=True, timeout=120)
        assert status is None or done.returncode == status, (line, done.stdout, done.stderr)
        return done.stdout

    def follow(self, line):
        if line == "sudo systemctl restart lodeseek.target":
            up = self.enter_context(Up(self.lodeseek, "--listen", f"127.0.0.1:{self.ports[7410]}"))
            return until(lambda: up.request("GET", "/health")[0] == 200)
        if line == "sudo systemctl reload nginx":
            nginx = self.enter_context(subprocess.Popen(self.nginx.split()))
            self.callback(nginx.terminate)
            return until(lambda: self.run("curl https://data.example.org/site", None))
        return self.run(line)


def test_the_guide(lodeseek, tmp_path, monkeypatch):
    (tmp_path / "collection.ttl").write_text(COLLECTION)
    steps = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / "docs/going-live.md").read_text())
    with Machine(lodeseek, tmp_path) as machine:
        printed = {}
        for language, text in steps:
            if language == "sh":
                printed |= {line: machine.follow(line) for line in text.splitlines()}
            elif language == "ini":
                configure(lodeseek, text)
            else:
                machine.save({"nginx": "site.conf", "html": "index.html"}[language], text)

        page, turtle, sitemap, void = [text for line, text in printed.items() if "curl" in line]
        assert Page(page).texts("title") == ["Blue vase – Example Museum"]
        assert '"Blue vase"' in turtle and "<https://data.example.org/sparql>" in void
        assert "<loc>https://data.example.org/sitemap.xml?list=true</loc>" in sitemap
        dump = machine.run("curl -L --compressed -i http://data.example.org/dump")
        assert "Content-Encoding: gzip" in dump and "Green jug" in dump
        assert "Secret" not in page + turtle + dump
        tag = re.search("ETag: (.*)", dump)[1]
        assert " 304 " in machine.run(f"curl -iH 'If-None-Match: {tag}' "
                                      "https://data.example.org/dump")
        assert "Green jug" in machine.run("curl https://data.example.org/object/a%2Fb,%C3%BC")
        assert '"tools"' in machine.run("curl https://data.example.org/mcp --json "
                                        """'{"jsonrpc":"2.0","id":1,"method":"tools/list"}'""")
        machine.run("curl https://data.example.org/metrics/", status=22)

        here = f"=MAP *.example.org 127.0.0.1:{machine.ports[443]}, "
        monkeypatch.setattr(browser, "ONLY_LOOPBACK", browser.ONLY_LOOPBACK.replace("=", here, 1))
        monkeypatch.setattr(browser, "FLAGS", [*browser.FLAGS, "--ignore-certificate-errors"])
        reader = browser.Browser()
        machine.callback(reader.driver.quit)
        reader.driver.get("https://www.example.org/")
        reader.find("#collection").send_keys("blu")
        reader.sees("Blue vase", "#names option")
        reader.find("#collection").send_keys("e\n")
        reader.sees("Blue vase")
        reader.driver.get("https://data.example.org/object/17")
        assert reader.find("dl").value_of_css_property("display") == "grid"
