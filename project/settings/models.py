"""The language model and the embedding model. Both are optional."""

from pathlib import Path

from agents.llm import Endpoint
from project.environment import SettingError, env, home


def _endpoint() -> Endpoint | None:
    url, model = env.url("DUTCHBOOK_MODEL_URL", ("https", "http")), env.text("DUTCHBOOK_MODEL")
    if url and not model:
        raise SettingError("DUTCHBOOK_MODEL", "must name the model that DUTCHBOOK_MODEL_URL serves")
    if model and not url:
        raise SettingError("DUTCHBOOK_MODEL_URL", "must say where DUTCHBOOK_MODEL is served")
    key, timeout = (
        env.text("DUTCHBOOK_MODEL_KEY"),
        env.whole_number("DUTCHBOOK_MODEL_TIMEOUT", 120, minimum=1),
    )
    return Endpoint(url, model, key or "", timeout) if url and model else None


MODEL_ENDPOINT = _endpoint()

INVESTIGATOR_STEPS = env.whole_number("DUTCHBOOK_INVESTIGATOR_STEPS", minimum=1) or 10
INVESTIGATOR_TOKENS = env.whole_number("DUTCHBOOK_INVESTIGATOR_TOKENS", minimum=1) or 50_000
INVESTIGATIONS_PER_DAY = env.whole_number("DUTCHBOOK_INVESTIGATIONS_PER_DAY", 10) or 0

EMBEDDINGS_FOLDER = Path(env.text("DUTCHBOOK_EMBEDDINGS") or home.path / "embeddings").expanduser()
