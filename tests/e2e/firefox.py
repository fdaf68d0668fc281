"""Firefox, through its own Marionette protocol, since Debian has no geckodriver."""

import json
import socket
import subprocess

from browser import Reader
from services import until

# Real data names real hosts, and so does Firefox itself.
SETTINGS = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
            "network.trr.mode": 5, "network.connectivity-service.enabled": False,
            "intl.accept_languages": "en-US"}


class Firefox(Reader):
    def __init__(self, profile):
        (profile / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in SETTINGS.items()))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile],
            env={"HOME": str(profile), "PATH": "/usr/bin:/bin"},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.port_file = profile / "MarionetteActivePort"

    def __enter__(self):
        port = until(lambda: self.port_file.exists() and self.port_file.read_text())
        self.stream = socket.create_connection(("127.0.0.1", int(port))).makefile("rwb")
        self.receive()
        self.call("NewSession")
        self.call("SetWindowRect", width=1366, height=900)
        return self

    def __exit__(self, *failure):
        self.process.terminate()
        self.process.wait()

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error["message"]
        return (result or {}).get("value")

    def script(self, source, *arguments):
        return self.call("ExecuteScript", script=source, args=arguments)

    def open(self, url):
        self.call("Navigate", url=url)
        self.settle()

    def on(self, selector, command, **parameters):
        until(lambda: self.texts(selector))
        [element] = self.call("FindElement", using="css selector", value=selector).values()
        self.call(command, id=element, **parameters)
        self.settle()

    def click(self, selector):
        self.on(selector, "ElementClick")

    def type(self, selector, *keys):
        self.on(selector, "ElementSendKeys", text="".join(keys))
