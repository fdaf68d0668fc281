"""An importer and any number of crawlers, each with its own data folder, around one Redis."""

import socket
import subprocess
from contextlib import ExitStack

from conftest import Lodeseek
from services import ENDED, configure, until


class Fleet(ExitStack):
    def __init__(self, folder, host="127.0.0.1", settings=""):
        super().__init__()
        self.folder = folder
        self.crawlers = []
        with socket.create_server((host, 0)) as probe:
            self.port = port = probe.getsockname()[1]
        self.settings = f"[queue]\nredis = redis://:sesame@{host}:{port}\n{settings}"
        options = f"--bind {host} --port {port} --requirepass sesame --appendonly yes"
        options += " --appendfsync always --logfile redis.log"
        self._start(["redis-server", *options.split(), "--dir", folder])
        until(lambda: self._listens(host, port))
        self.lodeseek = self._machine("importer")
        self._start(self.lodeseek.command("run", "importer"))

    @staticmethod
    def _listens(host, port):
        with socket.socket() as probe:
            return probe.connect_ex((host, port)) == 0

    def _start(self, command):
        process = self.enter_context(subprocess.Popen(command))
        self.callback(process.terminate)
        return process

    def _machine(self, name):
        machine = Lodeseek(self.folder / name)
        configure(machine, self.settings)
        return machine

    def _crawlers_alive(self):
        return self.lodeseek.json("status", status=None)["crawlers"]

    def add_crawler(self, *wrapper):
        """`wrapper` starts the command, as nsenter does."""
        machine = self._machine(f"crawler{len(self.crawlers)}")
        self.crawlers.append(self._start([*wrapper, *machine.command("run", "crawler")]))
        until(lambda: self._crawlers_alive() == len(self.crawlers))
        return machine

    def ask(self, *arguments):
        return self.lodeseek.json(*arguments, "--no-wait")["jobs"][0]

    def wait(self, job):
        until(lambda: self.lodeseek.json("jobs", job["id"])["state"] in ENDED, 120)
        return self.lodeseek.json("jobs", job["id"])
