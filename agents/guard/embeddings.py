"""Turning text into vectors: a small sentence model where it has been fetched, and word overlap otherwise."""

import logging
import os
import re
import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from agents import extras
from agents.guard.steps import GuardError

logger = logging.getLogger(__name__)

Embed = Callable[[str], Sequence[float]]

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = (
    "config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "onnx/model.onnx",
)
DIMENSIONS = 384
_FILLERS = re.compile(r"an?|and|at|be|by|for|i|in|is|it|let|me|of|on|or|the|to|will")
_loading = threading.Lock()


def words_of(text: str) -> set[str]:
    return {word for word in re.findall(r"[^\W_]+", text.casefold()) if not _FILLERS.fullmatch(word)}


def word_overlap(text: str) -> list[float]:
    """A vector whose cosines measure shared words. It cannot see that two different words mean the same."""
    vector = [0.0] * DIMENSIONS
    for word in words_of(text):
        # Two places a word, so that one collision does not make two words the same.
        for code in divmod(zlib.crc32(word.encode(errors="replace")), 1 << 16):
            vector[(code >> 1) % DIMENSIONS] += 1 if code & 1 else -1
    return vector


class SentenceModel:
    def __init__(self, folder: Path) -> None:
        try:
            self._model = _library()(MODEL, str(folder), threads=1, specific_model_path=str(folder))
        except Exception as error:  # ONNX Runtime's and the tokenizer's errors share no other base.
            raise GuardError(f"Cannot load the embedding model in {folder}: {error}") from error

    def __call__(self, text: str) -> Sequence[float]:
        return self.many([text])[0]

    def many(self, texts: Iterable[str]) -> list[Sequence[float]]:
        encodable = [text.encode(errors="replace").decode() for text in texts]
        return [vector.tolist() for vector in self._model.embed(encodable, batch_size=32)]


def is_fetched(folder: Path) -> bool:
    return all((folder / name).is_file() for name in FILES)


def sentence_model(folder: Path | str) -> SentenceModel:
    """The model in that folder. This never downloads."""
    _require_libraries()
    folder = Path(folder).expanduser()
    if not is_fetched(folder):
        raise GuardError(f"{folder} does not hold {MODEL}. Run `dutchbook embeddings fetch {folder}`.")
    with _loading:
        return _loaded(folder)


def fetch_model(folder: Path | str) -> None:
    """Download the model, about 90 MB, from Hugging Face."""
    _require_libraries()
    from huggingface_hub import hf_hub_download

    try:
        for name in FILES:
            hf_hub_download(MODEL, name, local_dir=Path(folder).expanduser())
    except Exception as error:  # The hub raises its own errors, its HTTP client's and the disk's.
        raise GuardError(f"Cannot download {MODEL} into {folder}: {error}") from error


def default() -> Embed:
    """For a guard that was given none: the model that `dutchbook embeddings fetch` left, if it is there."""
    if folder := os.environ.get("DUTCHBOOK_EMBEDDINGS"):
        return sentence_model(folder)
    return best_in(Path(os.environ.get("DUTCHBOOK_HOME") or "~/.dutchbook").expanduser() / "embeddings")


def best_in(folder: Path) -> Embed:
    """The sentence model in that folder if it can be used, and else word overlap."""
    if not extras.has_models():
        remedy = extras.needs_models("It")
    elif not is_fetched(folder):
        remedy = "`dutchbook embeddings fetch` gets one."
    else:
        return sentence_model(folder)
    _say_once(f"There is no embedding model, so word overlap stands in. {remedy}")
    return word_overlap


def name_of(embed: Embed) -> str:
    return "word overlap" if embed is word_overlap else MODEL


_loaded = cache(SentenceModel)
_say_once = cache(logger.warning)


def _require_libraries() -> None:
    if not extras.has_models():
        raise GuardError(extras.needs_models("The embedding model"))


@cache
def _library() -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), DIMENSIONS)
    return TextEmbedding
