"""EIP-712, written out from the standard, so that the SDK and the desk are checked by other code."""

from functools import cache

from coincurve import PublicKey
from eth_utils import keccak

from tests.exchange.accounts import spenders_of
from tests.exchange.network import network

EOA, PROXY, SAFE, DEPOSIT_WALLET = range(4)
ORDER = (
    "Order(uint256 salt,address maker,address signer,uint256 tokenId,uint256 makerAmount,uint256 takerAmount,"
    "uint8 side,uint8 signatureType,uint256 timestamp,bytes32 metadata,bytes32 builder)"
)
WRAPPER = (
    "TypedDataSign(Order contents,string name,string version,uint256 chainId,"
    f"address verifyingContract,bytes32 salt){ORDER}"
)
DOMAIN = "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"
SESSION_KEY_MARK = bytes.fromhex("6492" * 16)


def word(value):
    """Numbers, addresses and hashes are padded to 32 bytes. Text is hashed."""
    if isinstance(value, int):
        return value.to_bytes(32)
    if isinstance(value, bytes):
        return value
    return int(value, 16).to_bytes(32) if value.startswith("0x") else keccak(text=value)


def struct(kind, *values):
    return keccak(b"".join(map(word, (kind, *values))))


def recover(domain, contents, signature):
    digest = keccak(b"\x19\x01" + domain + contents)
    try:
        key = PublicKey.from_signature_and_message(signature[:64] + bytes([signature[64] - 27]), digest, None)
    except (ValueError, IndexError):
        return None
    return "0x" + keccak(key.format(compressed=False)[1:])[12:].hex()


def attested_by(address, timestamp, nonce, signature):
    """Who signed a request for API credentials."""
    domain = struct(
        "EIP712Domain(string name,string version,uint256 chainId)", "ClobAuthDomain", "1", network.chain_id
    )
    contents = struct(
        "ClobAuth(address address,string timestamp,uint256 nonce,string message)",
        *(address, timestamp, nonce, "This message attests that I control the given wallet"),
    )
    return recover(domain, contents, bytes.fromhex(signature[2:]))


def parts(order, market):
    version = "3" if market.version == "v2" else "2"
    domain = struct(
        DOMAIN,
        "Polymarket CTF Exchange",
        version,
        network.chain_id,
        network.address_of(spenders_of(market)[0]),
    )
    contents = struct(
        ORDER,
        *(order["salt"], order["maker"], order["signer"]),
        *(int(order[name]) for name in ("tokenId", "makerAmount", "takerAmount")),
        *(("BUY", "SELL").index(order["side"]), order["signatureType"], int(order["timestamp"])),
        *(order["metadata"], order["builder"]),
    )
    return domain, contents


def order_id(order, market):
    return "0x" + keccak(b"\x19\x01" + b"".join(parts(order, market))).hex()


def order_signed_by(order, market, session_keys):
    """The key that signed an order, if it may sign for the order's maker. Otherwise None."""
    domain, contents = parts(order, market)
    maker, named, kind = order["maker"].lower(), order["signer"].lower(), order["signatureType"]
    signature = bytes.fromhex(order["signature"][2:])
    if kind != DEPOSIT_WALLET:
        key = recover(domain, contents, signature) if len(signature) == 65 else None
        return key if key == named and maker in wallets_of(key)[kind] else None
    by_session = signature.endswith(SESSION_KEY_MARK)
    if by_session:
        signature = signature[128 : 128 + int.from_bytes(signature[96:128])]
    if named != maker or signature[65:] != domain + contents + ORDER.encode() + len(ORDER).to_bytes(2):
        return None
    key = recover(
        domain, struct(WRAPPER, contents, "DepositWallet", "1", network.chain_id, maker, 0), signature
    )
    return key if key and (key in session_keys if by_session else maker in wallets_of(key)[kind]) else None


@cache
def wallets_of(key):
    """The wallets that a key's address owns, by signature type. Only these addresses come from the SDK."""
    from polymarket._internal import wallet
    from polymarket.environments import PRODUCTION

    factories = {
        PROXY: [wallet.derive_proxy_wallet_address],
        SAFE: [wallet.derive_safe_wallet_address],
        DEPOSIT_WALLET: [
            wallet.derive_beacon_deposit_wallet_address,
            wallet.derive_uups_deposit_wallet_address,
        ],
    }
    config = PRODUCTION._config.wallet_derivation
    derived = {kind: [derive(key, config).lower() for derive in each] for kind, each in factories.items()}
    return {EOA: [key.lower()], **derived}
