"""The Chinese catalogue against the source. None of this needs GNU gettext."""

import ast
import re
from pathlib import Path

import polib
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "dashboard" / "locale" / "zh_Hans" / "LC_MESSAGES" / "django.po"
MARKER = re.compile(r"_|n?p?gettext(_lazy|_noop)?")
LITERAL = r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
TEMPLATE_CALL = re.compile(rf"\b(?:{MARKER.pattern})\({LITERAL}(?:, {LITERAL})*")
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|\{\w+\}|<code>.*?</code>")


def marked_in(code):
    """The context and the text of each marked string."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and MARKER.fullmatch(name := getattr(node.func, "id", "")):
            texts = [argument.value for argument in node.args if isinstance(argument, ast.Constant)]
            if texts:
                yield (texts[0], texts[1]) if "pgettext" in name else (None, texts[0])


def marked_strings():
    for package in ("agents", "dashboard", "project"):
        for path in (ROOT / package).rglob("*.py"):
            if "gettext" in (code := path.read_text("utf-8")):
                yield from marked_in(code)
    for path in (ROOT / "templates").rglob("*.html"):
        for call in TEMPLATE_CALL.finditer(templatize(path.read_text("utf-8"))):
            yield from marked_in(f"{call[0]})")


def translations(entries):
    return {(entry.msgctxt, entry.msgid): entry.msgstr_plural.get(0, entry.msgstr) for entry in entries}


def test_the_catalogue_translates_every_marked_string_and_nothing_else():
    translated = translations(polib.pofile(SOURCE).translated_entries())
    assert set(marked_strings()) == set(translated), "Run `make messages`, and translate what is new."


def test_each_translation_keeps_its_placeholders_and_commands():
    for entry in polib.pofile(SOURCE).translated_entries():
        english, chinese = entry.msgid_plural or entry.msgid, entry.msgstr_plural.get(0, entry.msgstr)
        assert sorted(PLACEHOLDER.findall(chinese)) == sorted(PLACEHOLDER.findall(english)), english


def test_the_compiled_catalogue_is_current():
    compiled = translations(polib.mofile(str(SOURCE.with_suffix(".mo"))))
    assert compiled == translations(polib.pofile(SOURCE).translated_entries()), "Run `make messages`."
