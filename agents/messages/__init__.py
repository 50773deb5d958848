"""Reasons, refusals, warnings and events, as codes with their wordings. One module for each subject."""

from importlib import import_module
from pkgutil import iter_modules

from agents.messages.message import Code, Message, has, in_english, join, load, store, translated_with

__all__ = ["Code", "Message", "has", "in_english", "join", "load", "store", "translated_with"]

# Any process may have to word a row that another one stored.
for _subject in iter_modules(__path__):
    import_module(f"{__name__}.{_subject.name}")
