"""API credentials: given for a signature by the key, and then proved by an HMAC of each request."""

import base64
import hmac
import secrets
import time
import uuid
from typing import NamedTuple

from aiohttp import web

from tests.exchange.books import failure
from tests.exchange.signatures import attested_by

FRESH_SECONDS = 60


class Credentials(NamedTuple):
    address: str
    key: str
    secret: str
    passphrase: str


def install(exchange):
    auth = exchange.auth = Auth()
    exchange.route("clob", "POST /auth/api-key", auth.create)
    exchange.route("clob", "GET /auth/derive-api-key", auth.derive)


class Auth:
    def __init__(self):
        self.issued = {}

    async def create(self, request):
        address = signer_of(request)
        if address in self.issued:
            raise failure(web.HTTPBadRequest, "Could not create api key")
        secret = base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()
        self.issued[address] = Credentials(address, str(uuid.uuid4()), secret, secrets.token_hex(32))
        return await self.derive(request)

    async def derive(self, request):
        if (found := self.issued.get(signer_of(request))) is None:
            raise failure(web.HTTPBadRequest, "Could not derive api key!")
        return web.json_response(
            {"apiKey": found.key, "secret": found.secret, "passphrase": found.passphrase}
        )

    async def caller(self, request):
        """The credentials that signed this request. The query is not signed."""
        headers = request.headers
        found = self.issued.get(headers.get("POLY_ADDRESS", "").lower())
        if found and is_fresh(request):
            message = f"{headers['POLY_TIMESTAMP']}{request.method}{request.path}{await request.text()}"
            mac = hmac.digest(base64.urlsafe_b64decode(found.secret), message.encode(), "sha256")
            given = [headers.get(name) for name in ("POLY_API_KEY", "POLY_PASSPHRASE", "POLY_SIGNATURE")]
            if given == [found.key, found.passphrase, base64.urlsafe_b64encode(mac).decode()]:
                return found
        raise failure(web.HTTPUnauthorized, "Unauthorized/Invalid api key")


def is_fresh(request):
    return abs(time.time() - int(request.headers.get("POLY_TIMESTAMP", 0))) < FRESH_SECONDS


def signer_of(request):
    headers = request.headers
    address = headers.get("POLY_ADDRESS", "").lower()
    if is_fresh(request) and address == attested_by(
        address, headers["POLY_TIMESTAMP"], int(headers["POLY_NONCE"]), headers["POLY_SIGNATURE"]
    ):
        return address
    raise failure(web.HTTPUnauthorized, "Invalid L1 Request headers")
