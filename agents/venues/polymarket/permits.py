"""EIP-2612 permits, by which a plain wallet gives an allowance. A contract wallet cannot sign one."""

from decimal import Decimal
from typing import Any

from eth_account import Account
from eth_account.messages import encode_typed_data
from eth_keys.exceptions import BadSignature
from eth_utils.exceptions import ValidationError

from agents.venues.broker import BrokerError
from agents.venues.exits import Call
from agents.venues.polymarket.calls import call, raw
from agents.venues.polymarket.contracts import PUSD, Grant, chain_id, to_units
from agents.venues.polymarket.wallet import Wallet

_TYPES = {
    "EIP712Domain": {
        "name": "string",
        "version": "string",
        "chainId": "uint256",
        "verifyingContract": "address",
    },
    "Permit": {
        "owner": "address",
        "spender": "address",
        "value": "uint256",
        "nonce": "uint256",
        "deadline": "uint256",
    },
}


def draft(wallet: Wallet, grant: Grant, amount: Decimal, deadline: int) -> dict[str, Any] | None:
    """The typed data to sign. None where the token would not honour it, and a plain approval must do."""
    if not grant.is_cash:
        return None
    separator, nonce = wallet.chain.try_read(
        [
            (call(PUSD, "DOMAIN_SEPARATOR()"), "bytes32"),
            (call(PUSD, "nonces(address)", wallet.address), "uint256"),
        ]
    )
    permit = {
        "types": {
            name: [{"name": field, "type": kind} for field, kind in fields.items()]
            for name, fields in _TYPES.items()
        },
        "primaryType": "Permit",
        "domain": {
            "name": "Polymarket USD",
            "version": "1",
            "chainId": chain_id(),
            "verifyingContract": PUSD.address,
        },
        "message": {
            "owner": wallet.address,
            "spender": grant.spender.address,
            "value": to_units(amount),
            "nonce": nonce or 0,
            "deadline": deadline,
        },
    }
    return permit if encode_typed_data(full_message=permit).header == separator else None


def submission(permit: dict[str, Any], signature: str) -> Call:
    """The call that puts a signed permit into effect."""
    message = permit["message"]
    try:
        parts = raw(signature)
        signer = Account.recover_message(encode_typed_data(full_message=permit), signature=parts)
    except (BadSignature, ValidationError, ValueError, IndexError):
        signer = None
    if signer != message["owner"] or len(parts) != 65:
        raise BrokerError(
            f"That permit was not signed by {message['owner']}. Select that account and try again."
        )
    # Some hardware wallets give the recovery byte as 0 or 1, which the token would refuse.
    v = parts[64] + 27 if parts[64] < 27 else parts[64]
    terms = (message[name] for name in ("owner", "spender", "value", "deadline"))
    function = "permit(address,address,uint256,uint256,uint8,bytes32,bytes32)"
    return call(PUSD, function, *terms, v, parts[:32], parts[32:64])
