"""A Polygon node, for as much of JSON-RPC as web3, the SDK and a browser's wallet use here."""

import time
from collections import defaultdict

import rlp
from aiohttp import web
from eth_account import Account
from eth_utils import decode_hex, keccak

from tests.exchange.contracts import MULTICALL, Contracts, Revert
from tests.exchange.network import network


def install(exchange):
    exchange.chain = Node(exchange.markets, exchange.accounts)
    exchange.route("rpc", "POST /", exchange.chain.serve)


class Node:
    def __init__(self, markets, accounts):
        self.lock, self.receipts = markets.lock, accounts.receipts
        self.contracts = Contracts(markets, accounts)
        # Set this to make it a node of another chain.
        self.chain_id = None
        # While this is set, transactions wait for `mine`.
        self.congested = False
        # Every transaction that was accepted, as (sender, [(to, data)]).
        self.sent = []
        self.undeployed = set()
        self._waiting = []
        self._nonces = defaultdict(int)

    def submit(self, sender, calls):
        with self.lock:
            self.sent.append((sender.lower(), calls))
            transaction = f"0x{keccak(text=f'{sender} {len(self.sent)}').hex()}"
            self._waiting.append((transaction, sender, calls))
            if not self.congested:
                self.mine()
            return transaction

    def mine(self):
        with self.lock:
            while self._waiting:
                transaction, sender, calls = self._waiting.pop(0)
                try:
                    self.contracts.transact(sender, calls)
                    status = "0x1"
                except Revert:
                    status = "0x0"
                self.receipts[transaction] = {"transactionHash": transaction, "status": status, "logs": []}

    def succeeded(self, transaction):
        return self.receipts[transaction]["status"] == "0x1" if transaction in self.receipts else None

    async def serve(self, request):
        body = await request.json()
        with self.lock:
            try:
                reply = {"result": getattr(self, body["method"])(*body.get("params", ()))}
            except Revert as revert:
                reply = {"error": {"code": 3, "message": f"execution reverted: {revert}"}}
        return web.json_response({"jsonrpc": "2.0", "id": body["id"], **reply})

    def eth_chainId(self):
        return hex(self.chain_id or network.chain_id)

    def eth_gasPrice(self):
        return hex(30 * 10**9)

    def eth_getBlockByNumber(self, block, whole):
        return {"timestamp": hex(int(time.time()))}

    def eth_getCode(self, address, block):
        return "0x" if address.lower() in {*self.undeployed, *network.moved} else "0x00"

    def eth_getTransactionCount(self, address, block):
        return hex(self._nonces[address.lower()])

    def eth_getTransactionReceipt(self, transaction):
        return self.receipts.get(transaction)

    def eth_call(self, call, block):
        return f"0x{self.contracts.call(MULTICALL, call['to'], decode_hex(call['data'])).hex()}"

    def eth_estimateGas(self, call):
        self.contracts.transact(call["from"], [(call["to"], decode_hex(call["data"]))], keep=False)
        return hex(200_000)

    def eth_sendRawTransaction(self, signed):
        sender = Account.recover_transaction(signed).lower()
        nonce, _, _, to, _, data, *_ = rlp.decode(decode_hex(signed))
        if int.from_bytes(nonce) != self._nonces[sender] or not self.contracts.gas[sender]:
            raise Revert("wrong nonce, or insufficient funds for gas")
        self._nonces[sender] += 1
        return self.submit(sender, [(f"0x{to.hex()}", data)])
