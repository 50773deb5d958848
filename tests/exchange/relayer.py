"""The relayer, which pays the gas of the three kinds of contract wallet. It checks each signature itself."""

import time
from collections import defaultdict

from aiohttp import web
from eth_abi import decode
from eth_account import Account
from eth_account.messages import encode_defunct
from eth_utils import decode_hex, keccak

from tests.exchange.accounts import NEG_RISK_ADAPTER
from tests.exchange.books import failure
from tests.exchange.contracts import PUSD
from tests.exchange.network import network
from tests.exchange.signatures import (
    DEPOSIT_WALLET,
    DOMAIN,
    PROXY,
    SAFE,
    recover,
    struct,
    wallets_of,
    word,
)

RELAYER_KEY = "relayer-key-for-tests"
APPROVE = keccak(text="approve(address,uint256)")[:4]
RELAY = "0x" + "7e" * 20
CALL = "Call(address target,uint256 value,bytes data)"
BATCH = "Batch(address wallet,uint256 nonce,uint256 deadline,Call[] calls)" + CALL
SAFE_DOMAIN = "EIP712Domain(uint256 chainId,address verifyingContract)"
SAFE_TX = (
    "SafeTx(address to,uint256 value,bytes data,uint8 operation,uint256 safeTxGas,uint256 baseGas,"
    "uint256 gasPrice,address gasToken,address refundReceiver,uint256 nonce)"
)


def install(exchange):
    relayer = exchange.relayer = Relayer(exchange)
    exchange.route("relayer", "GET /v1/account/transactions/params", relayer.parameters)
    exchange.route("relayer", "GET /relay-payload", relayer.parameters)
    exchange.route("relayer", "POST /submit", relayer.submit)
    exchange.route("relayer", "GET /v1/account/transactions/{id}", relayer.state)


class Relayer:
    """It sends to `exchange.chain`, for which anything will do that has `submit` and `succeeded`."""

    def __init__(self, exchange):
        self.blocks_calls = True
        self.exchange = exchange
        self._nonces = defaultdict(int)
        self._transactions = []

    async def parameters(self, request):
        nonce = self._nonces[request.query["address"].lower(), request.query["type"]]
        return web.json_response({"address": RELAY, "nonce": str(nonce)})

    async def submit(self, request):
        if request.headers.get("RELAYER_API_KEY") != RELAYER_KEY:
            raise failure(web.HTTPUnauthorized, "invalid authorization")
        body = await request.json()
        owner, kind = body["from"].lower(), body["type"]
        signature_type, read = READERS[kind]
        wallet, signer, calls = read(body)
        if signer.lower() != owner or wallet.lower() not in wallets_of(owner)[signature_type]:
            raise failure(web.HTTPBadRequest, "invalid signature")
        for to, data in calls if self.blocks_calls else ():
            require_allowed(network.contract_at(to), data)
        if int(body["nonce"]) != self._nonces[owner, kind]:
            raise failure(web.HTTPBadRequest, "invalid nonce")
        self._nonces[owner, kind] += 1
        self._transactions.append(self.exchange.chain.submit(wallet, calls))
        return web.json_response({"state": "STATE_NEW", "transactionID": str(len(self._transactions) - 1)})

    async def state(self, request):
        id = request.match_info["id"]
        transaction = self._transactions[int(id)]
        states = {None: "STATE_EXECUTED", True: "STATE_CONFIRMED", False: "STATE_FAILED"}
        state = states[self.exchange.chain.succeeded(transaction)]
        return web.json_response({"state": state, "transaction_id": id, "transaction_hash": transaction})


def require_allowed(to, data):
    """One such call fails its whole batch. This is reported of deposit wallets, and assumed of the rest."""
    if to == NEG_RISK_ADAPTER:
        raise failure(web.HTTPBadRequest, "call blocked: target is not allowed")
    if (to, data[:4]) == (PUSD, APPROVE) and int.from_bytes(data[36:]) != 2**256 - 1:
        raise failure(web.HTTPBadRequest, "call blocked: approve amount must be MaxUint256")


def read_batch(body):
    batch = body["depositWalletParams"]
    wallet, deadline = batch["depositWallet"], int(batch["deadline"])
    if deadline < time.time():
        raise failure(web.HTTPBadRequest, "deadline has passed")
    calls = [(call["target"], decode_hex(call["data"])) for call in batch["calls"]]
    hashed = keccak(b"".join(struct(CALL, to, 0, keccak(data)) for to, data in calls))
    domain = struct(DOMAIN, keccak(text="DepositWallet"), keccak(text="1"), network.chain_id, wallet)
    contents = struct(BATCH, wallet, int(body["nonce"]), deadline, hashed)
    return wallet, recover(domain, contents, decode_hex(body["signature"])) or "", calls


def read_proxy(body):
    terms, data = body["signatureParams"], decode_hex(body["data"])
    numbers = (terms["relayerFee"], terms["gasPrice"], terms["gasLimit"], body["nonce"])
    parts = [b"rlx:", decode_hex(body["from"]), decode_hex(body["to"]), data]
    parts += [*(word(int(number)) for number in numbers), decode_hex(terms["relayHub"]), decode_hex(RELAY)]
    signer = Account.recover_message(encode_defunct(keccak(b"".join(parts))), signature=body["signature"])
    [calls] = decode(["(uint8,address,uint256,bytes)[]"], data[4:])
    return body["proxyWallet"], signer, [(to, inner) for _, to, _, inner in calls]


def read_safe(body):
    wallet, data = body["proxyWallet"], decode_hex(body["data"])
    operation, signature = int(body["signatureParams"]["operation"]), decode_hex(body["signature"])
    contents = struct(SAFE_TX, body["to"], 0, keccak(data), operation, 0, 0, 0, 0, 0, int(body["nonce"]))
    message = encode_defunct(keccak(b"\x19\x01" + struct(SAFE_DOMAIN, network.chain_id, wallet) + contents))
    # A Safe marks a prefixed message by adding four to the recovery byte.
    signer = Account.recover_message(message, signature=signature[:64] + bytes([signature[64] - 4]))
    return wallet, signer, list(unpack(*decode(["bytes"], data[4:]))) if operation else [(body["to"], data)]


def unpack(packed):
    """A Safe's batch: for each call an operation, an address, a value, a length and the data."""
    while packed:
        end = 85 + int.from_bytes(packed[53:85])
        yield f"0x{packed[1:21].hex()}", packed[85:end]
        packed = packed[end:]


READERS = {"WALLET": (DEPOSIT_WALLET, read_batch), "PROXY": (PROXY, read_proxy), "SAFE": (SAFE, read_safe)}
