"""Signing and sending a wallet's transactions. Only the process that holds the key may use this."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal

from polymarket._internal.actions.relayer.gasless import _submit_for_wallet_type_sync
from polymarket._internal.actions.relayer.poll import fetch_gasless_transaction_sync
from polymarket._internal.actions.relayer.submit import is_retryable_submit_error
from polymarket.calls import TransactionCall
from polymarket.errors import PolymarketError, RequestRejectedError, UserInputError
from polymarket.models.clob.relayer import RelayerTransactionState
from polymarket.types import EvmAddress, HexString

from agents.venues.broker import BrokerError
from agents.venues.exits import Call
from agents.venues.polymarket import calls, keys, permits, sdk
from agents.venues.polymarket.contracts import Grant
from agents.venues.polymarket.endpoints import Endpoints
from agents.venues.polymarket.public_api import LONGEST_RETRY_AFTER
from agents.venues.polymarket.transactions import Busy, NotSent, Progress
from agents.venues.polymarket.wallet import Wallet

_FAILED = (RelayerTransactionState.FAILED, RelayerTransactionState.INVALID)
# In seconds, where a refusal does not say. The relayer counts submissions by the minute.
BUSY_WAIT = 60


class Signer:
    def __init__(self, endpoints: Endpoints, wallet: Wallet) -> None:
        kind = sdk.wallet_type(wallet.address)
        # The SDK would take an unrelated key for a session key, and say nothing.
        if kind is None:
            raise BrokerError(
                f"The key, which belongs to {keys.signer_address()}, does not own {wallet.address}. "
                "Set POLY_FUNDER_ADDRESS to the wallet of that key. Session keys are not supported."
            )
        self.kind: str = kind
        self.is_plain = kind == "EOA"
        self.can_transact = self.is_plain or keys.relayer_key() is not None
        self._wallet = wallet
        self._client = sdk.client(endpoints, wallet.address)

    def send(self, transaction: Sequence[Call], note: str) -> str:
        """Send calls, and return a reference for `progress`. Only the relayer takes several at once."""
        if not self.can_transact:
            raise NotSent(
                "This wallet's transactions go through Polymarket's relayer. "
                "Create a Relayer API key in the site's settings, and set POLY_RELAYER_API_KEY."
            )
        batch = [TransactionCall(EvmAddress(call.to), HexString(call.data)) for call in transaction]
        with self._asking():
            if self.is_plain:
                return self._client.execute_transaction(calls=batch, metadata=note).transaction_hash or ""
            # The SDK's public call would answer a rate limit with ten more submissions, and sleep between.
            return _submit_for_wallet_type_sync(self._client._ctx, calls=batch, metadata=note).transaction_id

    def approve(self, grants: Sequence[Grant], amount: Decimal, deadline: int) -> tuple[str, Sequence[Grant]]:
        """Send as many of the grants as fit one transaction. Returns its reference, and which they are."""
        if not self.is_plain:
            return self.send([calls.approve(grant, amount) for grant in grants], "Approvals"), grants
        if permit := permits.draft(self._wallet, grants[0], amount, deadline):
            signed = self._client._ctx.signer.sign_typed_data(full_message=permit)
            call = permits.submission(permit, signed.signature.hex())
        else:
            call = calls.approve(grants[0], amount)
        return self.send([call], "Approval"), grants[:1]

    def progress(self, reference: str) -> Progress:
        if self.is_plain:
            succeeded = self._wallet.chain.succeeded(reference)
            return Progress(reference, "The transaction reverted." * (succeeded is False), bool(succeeded))
        with self._asking():
            relayed = fetch_gasless_transaction_sync(self._client._ctx.relayer, transaction_id=reference)
        failure = f"The relayer gave up: {relayed.error_msg or relayed.state}." * (relayed.state in _FAILED)
        confirmed = relayed.state == RelayerTransactionState.CONFIRMED
        return Progress(relayed.transaction_hash or "", failure, confirmed)

    def refresh_balance(self) -> None:
        """Have the order book read the wallet's cash and allowances again, since it caches them."""
        sdk.refresh_balance(self._client, "COLLATERAL")

    def may_only_close(self) -> bool:
        with self._asking():
            return self._client.get_closed_only_mode()

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except PolymarketError as error:
            message = f"{(sdk.describe(error) or type(error).__name__).rstrip('.')}."
            if is_retryable_submit_error(error):
                seconds = min(getattr(error, "retry_after", None) or BUSY_WAIT, LONGEST_RETRY_AFTER)
                busy = f"Polymarket takes no transaction from this wallet for now: {message}"
                raise Busy(busy, timedelta(seconds=seconds)) from None
            refused = isinstance(error, UserInputError) or (
                isinstance(error, RequestRejectedError) and error.status < 500
            )
            raise (NotSent if refused else BrokerError)(message) from None
