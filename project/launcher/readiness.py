import json
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from project.launcher.ports import reachable


def problems_at(host: str, port: int) -> list[str]:
    """The problems that `/healthz` reports. Asking over HTTP tests the web server too."""
    try:
        with closing(HTTPConnection(reachable(host), port, timeout=5)) as connection:
            connection.request("GET", "/healthz")
            answer = json.load(connection.getresponse())
            return [] if answer["running"] else list(answer["problems"])
    except (OSError, HTTPException, ValueError):
        return ["The web server does not answer."]
