"""A real wallet's account at Polymarket.

Every process builds this broker, but only the orders worker signs. So the SDK, which takes seconds
to import, is imported by the methods that need it.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from threading import Event
from typing import TYPE_CHECKING

from agents.markets.book import Book
from agents.markets.market import Market
from agents.venues.broker import BrokerError, FillReport, OrderReport, OrderRequest, SignedOrder
from agents.venues.polymarket.endpoints import Endpoints

if TYPE_CHECKING:
    from polymarket import SecureClient

    from agents.venues.polymarket.wallet import Wallet


class PolymarketBroker:
    def __init__(self, endpoints: Endpoints, wallet: "Wallet") -> None:
        self.endpoints = endpoints
        self.wallet = wallet

    def available(self, books: Mapping[str, Book]) -> dict[str, Book]:
        return dict(books)

    def warm_up(self, markets: Collection[Market]) -> None:
        from agents.venues.polymarket import preflight

        preflight.warm_up(self._client(), markets)

    def stay_ready(self, on_news: Callable[[str], None], stop: Event) -> None:
        """Sign in, read the funds and keep the user stream open. Call it every few seconds."""
        from agents.venues.polymarket import preflight, user_stream

        client = self._client()
        preflight.read_funds(client)
        user_stream.keep_open(self.endpoints.user_stream, client, on_news, stop)

    def heard(self, order: SignedOrder) -> OrderReport | None:
        """What the user stream has said of an order, if that shows all of its fills."""
        from agents.venues.polymarket import user_stream

        return user_stream.report(self._client(), order)

    def objection(self, requests: Sequence[OrderRequest]) -> str:
        from agents.venues.polymarket import preflight

        return preflight.objection(self._client(), requests)

    def prepare(self, request: OrderRequest) -> SignedOrder:
        from agents.venues.polymarket import sdk, signing

        client = self._client()
        if not request.is_buy:
            # Shares that were just bought cannot be sold until the venue has looked again.
            is_v2 = request.market.version == "v2"
            sdk.refresh_balance(client, "CONDITIONAL-V2" if is_v2 else "CONDITIONAL", request.token)
        return signing.sign(client, request)

    def send(self, order: SignedOrder) -> OrderReport:
        return self.send_batch([order])[0]

    def send_batch(self, orders: Sequence[SignedOrder]) -> list[OrderReport]:
        from agents.venues.polymarket import posting

        try:
            client = self._client()
        except BrokerError as error:
            return [OrderReport("rejected", reason=f"It was never sent. {error}")] * len(orders)
        return posting.post(client, orders)

    def lookup(self, order: SignedOrder) -> OrderReport:
        from agents.venues.polymarket import evidence

        return evidence.look_up(self._client(), order)

    def receipt(self, order: SignedOrder, fill: FillReport) -> FillReport | None:
        from agents.venues.polymarket import receipts

        return receipts.exact(self._client(), order, fill)

    def balances(self, tokens: Collection[str]) -> dict[str, Decimal]:
        return self.wallet.balances(tokens)

    def payouts(self, market: Market) -> tuple[Decimal, Decimal] | None:
        return self.wallet.payouts(market)

    def _client(self) -> "SecureClient":
        from agents.venues.polymarket import sdk

        return sdk.client(self.endpoints, self.wallet.address)
