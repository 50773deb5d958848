"""What a fill really moved. The CLOB does not report fees, but the exchange contract logs them."""

from dataclasses import replace
from decimal import Decimal

from eth_abi.abi import decode
from eth_utils.crypto import keccak
from polymarket import PolymarketError, SecureClient

from agents.venues.broker import FillReport, SignedOrder

EVENT = "OrderFilled(bytes32,address,address,uint8,uint256,uint256,uint256,uint256,bytes32,bytes32)"
TOPIC = f"0x{keccak(text=EVENT).hex()}"
# Side, token, amount given, amount received, fee, builder and metadata.
FIELDS = ["uint8", "uint256", "uint256", "uint256", "uint256", "bytes32", "bytes32"]


def exact(client: SecureClient, order: SignedOrder, estimate: FillReport) -> FillReport | None:
    """The fill as the chain has it, or None while the node does not have its transaction.

    Where the receipt has no log of it, the estimate stands, and reconciliation shows any error in it.
    """
    try:
        receipt = client._ctx.rpc.eth_get_transaction_receipt(estimate.transaction)
    except PolymarketError:
        return None
    if receipt is None or receipt.get("status") != "0x1":
        return None
    logged = [
        _read(log["data"], order, estimate)
        for log in receipt.get("logs", ())
        if [topic.lower() for topic in log["topics"][:2]] == [TOPIC, order.hash]
    ]
    nearest = min(logged, key=lambda fill: abs(fill.shares - estimate.shares), default=estimate)
    return replace(nearest, estimated=False)


def _read(data: str, order: SignedOrder, estimate: FillReport) -> FillReport:
    given, received, fee = (Decimal(word).scaleb(-6) for word in decode(FIELDS, bytes.fromhex(data[2:]))[2:5])
    shares, amount = (received, given) if order.request.is_buy else (given, received)
    return replace(estimate, shares=shares, amount=amount, fee=fee)
