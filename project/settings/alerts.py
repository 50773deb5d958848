import re
from datetime import timedelta

from project.environment import SettingError, env

# A comma also separates the recipients within one address, so it splits only where a scheme follows.
_addresses = re.split(r"[\s,]+(?=[\w+.-]+://)|\s+", env.text("DUTCHBOOK_ALERTS") or "")
ALERT_URLS = list(dict.fromkeys(filter(None, _addresses)))
if not all(re.match(r"[\w+.-]+://", url) for url in ALERT_URLS):
    raise SettingError("DUTCHBOOK_ALERTS", "must be Apprise addresses, such as tgram://TOKEN/CHAT_ID")

ALERT_INTERVAL = timedelta(seconds=env.whole_number("DUTCHBOOK_ALERT_SECONDS", minimum=1) or 60)
