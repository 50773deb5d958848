import pytest

from agents.text import ENCODINGS, NotText, decode, one_line, printable


@pytest.mark.parametrize("encoding", [each for each in ENCODINGS if each != "ascii"])
@pytest.mark.parametrize(
    "text", ["agent;note\r\nZoë;€5 a day\r\n", "agent,note\n" + "a,b\n" * 60_000 + "José,é\n"], ids=len
)
def test_each_encoding_gives_the_same_text(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_picture_is_not_text():
    with pytest.raises(NotText, match="not a text file"):
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))


@pytest.mark.parametrize("unsafe", ["\0", "\x1b", "\r", "\x9b", "\u202e", "\u2067", "\ud83d"], ids=ascii)
def test_an_unsafe_character_is_replaced(unsafe):
    assert printable(f"a{unsafe}b") == "a\ufffdb"


def test_ordinary_text_stays():
    text = "Zoë\u00a0赢了吗? שלום\u200f 👩\u200d🚀\tyes\r\nno\n"
    assert printable(text) == text


def test_one_line_is_cut_once():
    assert one_line("a\r\nb") == "a b"
    assert one_line(one_line("abcdef", 3), 3) == "ab…"
