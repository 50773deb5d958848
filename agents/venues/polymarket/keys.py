"""The one place that reads the wallet's secrets. Only the orders worker has them in its environment.

No error here repeats a value, not even a file's path: a key pasted into the wrong setting is still a key.
"""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from agents.venues.broker import BrokerError

if TYPE_CHECKING:
    from polymarket import RelayerApiKey

KEY = re.compile(r"(?:0x)?([0-9a-fA-F]{64})")
# A key is a number above zero and below the order of secp256k1.
CURVE_ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141


class MissingKey(BrokerError):
    """This process has no key that it can sign with."""


def private_key() -> str:
    inline, path = _variable("POLY_PRIVATE_KEY"), _variable("POLY_PRIVATE_KEY_FILE")
    if inline and path:
        raise MissingKey("Both POLY_PRIVATE_KEY and POLY_PRIVATE_KEY_FILE are set. Keep one of them.")
    if not inline and not path:
        raise MissingKey("There is no key to sign with. Set POLY_PRIVATE_KEY_FILE or POLY_PRIVATE_KEY.")
    found = KEY.fullmatch(inline or _read(path))
    if not found or not 0 < int(found[1], 16) < CURVE_ORDER:
        source = "POLY_PRIVATE_KEY" if inline else "The file named by POLY_PRIVATE_KEY_FILE"
        raise MissingKey(f"{source} must hold a private key: 64 hexadecimal digits, with or without 0x.")
    return f"0x{found[1].lower()}"


def signer_address() -> str:
    from eth_account import Account

    return str(Account.from_key(private_key()).address)


def relayer_key() -> "RelayerApiKey | None":
    """The relayer's API key. It belongs to the signer's address unless another is named."""
    from polymarket import RelayerApiKey, UserInputError

    if not (key := _variable("POLY_RELAYER_API_KEY")):
        return None
    try:
        return RelayerApiKey(key=key, address=_variable("POLY_RELAYER_API_KEY_ADDRESS") or signer_address())
    except UserInputError:
        raise MissingKey("POLY_RELAYER_API_KEY_ADDRESS must be 0x and 40 hexadecimal digits.") from None


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _read(path: str) -> str:
    try:
        return Path(path).expanduser().read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise MissingKey(
            f"The file named by POLY_PRIVATE_KEY_FILE cannot be read: {error.strerror}."
        ) from None
