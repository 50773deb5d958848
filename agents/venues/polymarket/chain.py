"""Reading Polygon through a JSON-RPC node. Nothing here needs a key."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from eth_abi.abi import decode, encode
from eth_abi.exceptions import DecodingError
from eth_typing import HexStr
from eth_utils.abi import function_signature_to_4byte_selector
from requests import HTTPError, RequestException
from web3 import HTTPProvider, Web3
from web3.exceptions import TransactionNotFound, Web3Exception

from agents.venues.broker import BrokerError
from agents.venues.exits import Call
from agents.venues.polymarket.calls import raw
from agents.venues.polymarket.contracts import MULTICALL, chain_id, describe_chain

TIMEOUT = 8
_CALLS = "(address,bool,bytes)[]"
_AGGREGATE = function_signature_to_4byte_selector(f"aggregate3({_CALLS})")

# A call, and the ABI type of its answer.
Question = tuple[Call, str]


class Chain:
    def __init__(self, url: str) -> None:
        provider = HTTPProvider(url, {"timeout": TIMEOUT}, exception_retry_configuration=None)
        self._eth = Web3(provider, middleware=[]).eth
        self._is_checked = False

    def read(self, questions: Sequence[Question]) -> list[Any]:
        """The answers, all from one block. A call that reverts is an error."""
        answers = self.try_read(questions)
        for (call, _), answer in zip(questions, answers, strict=True):
            if answer is None:
                raise BrokerError(f"The contract at {call.to} did not answer as Polymarket's does.")
        return answers

    def try_read(self, questions: Sequence[Question]) -> list[Any]:
        """As `read`, with None for a call that reverts."""
        data = _AGGREGATE + encode([_CALLS], [[(call.to, True, raw(call.data)) for call, _ in questions]])
        with self._asking():
            # A reverting contract may name a web address to ask instead, which is never followed.
            reply = self._eth.call(
                {"to": Web3.to_checksum_address(MULTICALL.address), "data": HexStr(f"0x{data.hex()}")},
                ccip_read_enabled=False,
            )
            [results] = decode(["(bool,bytes)[]"], reply)
            return [
                decode([kind], answer)[0] if succeeded and answer else None
                for (_, kind), (succeeded, answer) in zip(questions, results, strict=True)
            ]

    def has_code(self, address: str) -> bool:
        with self._asking():
            return bool(self._eth.get_code(Web3.to_checksum_address(address)))

    def succeeded(self, transaction: str) -> bool | None:
        """None until the transaction is in a block."""
        with self._asking():
            try:
                return self._eth.get_transaction_receipt(HexStr(transaction))["status"] in (1, "0x1")
            except TransactionNotFound:
                return None

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            if not self._is_checked and (found := self._eth.chain_id) != chain_id():
                raise BrokerError(
                    f"POLY_RPC_URL leads to {describe_chain(found)}, not to {describe_chain(chain_id())}."
                )
            self._is_checked = True
            yield
        except (RequestException, Web3Exception, DecodingError, ValueError, TypeError) as error:
            # These errors quote the node's address, which often holds a key.
            has_status = isinstance(error, HTTPError) and error.response is not None
            cause = f"HTTP {error.response.status_code}" if has_status else type(error).__name__  # type: ignore[union-attr]
            raise BrokerError(f"The Polygon node could not be read ({cause}). Check POLY_RPC_URL.") from None
