"""The language model, which is optional."""

from agents.chat import Endpoint
from project.environment import SettingError, env


def _endpoint() -> Endpoint | None:
    url, model = env.url("DUTCHBOOK_MODEL_URL", ("https", "http")), env.text("DUTCHBOOK_MODEL")
    if url and not model:
        raise SettingError("DUTCHBOOK_MODEL", "must name the model that DUTCHBOOK_MODEL_URL serves")
    if model and not url:
        raise SettingError("DUTCHBOOK_MODEL_URL", "must say where DUTCHBOOK_MODEL is served")
    if not url or not model:
        return None
    timeout = env.whole_number("DUTCHBOOK_MODEL_TIMEOUT", minimum=1) or 120
    return Endpoint(url, model, env.text("DUTCHBOOK_MODEL_KEY") or "", timeout)


MODEL_ENDPOINT = _endpoint()
