import traceback

import pytest

from agents.venues.polymarket import keys
from tests.exchange.signatures import EOA
from tests.venues.polymarket.trader import KEY, address_of


def test_a_key_file_may_have_a_byte_order_mark_a_newline_and_no_prefix(tmp_path, monkeypatch):
    with pytest.raises(keys.MissingKey, match="no key"):
        keys.private_key()
    (tmp_path / "key").write_text(f"\ufeff{KEY[2:].upper()}\r\n")
    monkeypatch.setenv("POLY_PRIVATE_KEY_FILE", str(tmp_path / "key"))
    assert keys.private_key() == KEY


@pytest.mark.parametrize(
    ("variables", "problem"),
    [
        ({}, "no key"),
        ({"POLY_PRIVATE_KEY": KEY[:-1]}, "64 hexadecimal digits"),
        ({"POLY_PRIVATE_KEY": "0" * 64}, "must hold a private key"),
        ({"POLY_PRIVATE_KEY_FILE": KEY}, "cannot be read: No such file"),
        ({"POLY_PRIVATE_KEY": KEY, "POLY_PRIVATE_KEY_FILE": "key"}, "Keep one"),
    ],
)
def test_a_bad_key_is_explained_and_never_repeated(monkeypatch, variables, problem):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(keys.MissingKey, match=problem) as raised:
        keys.private_key()
    assert KEY[2:20] not in "".join(traceback.format_exception(raised.value))


def test_a_relayer_key_belongs_to_the_signer_unless_another_address_is_named(key, monkeypatch):
    assert keys.relayer_key() is None
    monkeypatch.setenv("POLY_RELAYER_API_KEY", "relayer-secret")
    assert keys.relayer_key().address.lower() == address_of(kind=EOA)
    monkeypatch.setenv("POLY_RELAYER_API_KEY_ADDRESS", "nonsense")
    with pytest.raises(keys.MissingKey, match="POLY_RELAYER_API_KEY_ADDRESS"):
        keys.relayer_key()
