"""The `models` extra: the libraries for a chat model and for embeddings, which a plain install leaves out."""

from importlib.util import find_spec

LIBRARIES = ("fastembed", "huggingface_hub", "langchain_openai", "openai")
HOW_TO_ADD = "Run `make install EXTRAS=models`, or repeat your `pip install` with `[models]`, and restart."


def has_models() -> bool:
    return all(find_spec(name) for name in LIBRARIES)


def needs_models(what: str) -> str:
    """The sentence that says that `what` cannot work, and how to mend that."""
    return f"{what} needs Dutchbook's `models` extra, which is not installed. {HOW_TO_ADD}"
