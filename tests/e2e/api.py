"""A running service whose every reply is checked against its own /openapi.json."""

import json
import re
import socket
import urllib.parse

import jsonschema

from services import Up


def closed(schema):
    """The schema, refusing members that it does not declare."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {key: closed(value) for key, value in schema.items()}
    if schema.get("type") == "object":
        schema.setdefault("additionalProperties", False)
    return schema


class Api(Up):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.description = json.loads(super().request("GET", "/openapi.json")[2])
        self.port = int(self.url.rsplit(":", 1)[1])

    def operation(self, method, path):
        for pattern, operations in self.description["paths"].items():
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern), path.split("?")[0]):
                return operations.get(method.lower())
        return None

    def request(self, method, path, body=None, headers=None, token=True):
        status, received, reply = super().request(method, path, body, headers, token)
        if operation := self.operation(method, path):
            kind = received.get_content_type()
            failed = kind == "application/problem+json"
            declared = operation["responses"]["default" if failed else str(status)]
            if reply and (schema := declared["content"][kind].get("schema")):
                jsonschema.validate(json.loads(reply), closed(schema))
        return status, received, reply

    def fetch(self, path, headers=None, token=False, **parameters):
        """A GET's status, headers and text."""
        query = urllib.parse.urlencode(parameters)
        status, received, reply = self.request("GET", f"{path}?{query}", None, headers, token)
        return status, received, reply.decode()

    def connect(self, first=b""):
        client = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        client.sendall(first)
        return client
