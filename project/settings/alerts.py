import re
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

from project.environment import SettingError, env

# A comma also separates the recipients within one address, so it splits only where a scheme follows.
_addresses = re.split(r"[\s,]+(?=[\w+.-]+://)|\s+", env.text("DUTCHBOOK_ALERTS") or "")
ALERT_URLS = list(dict.fromkeys(filter(None, _addresses)))
if not all(re.match(r"[\w+.-]+://", url) for url in ALERT_URLS):
    raise SettingError("DUTCHBOOK_ALERTS", "must be Apprise addresses, such as tgram://TOKEN/CHAT_ID")

ALERT_INTERVAL = timedelta(seconds=env.whole_number("DUTCHBOOK_ALERT_SECONDS", minimum=1) or 60)

TELEGRAM_TOKEN = env.text("DUTCHBOOK_TELEGRAM_TOKEN")
if TELEGRAM_TOKEN and not re.fullmatch(r"\d{1,18}:[\w-]+", TELEGRAM_TOKEN, re.ASCII):
    raise SettingError("DUTCHBOOK_TELEGRAM_TOKEN", "must be as BotFather gave it: digits, a colon and a key")
TELEGRAM_URL = env.origin("DUTCHBOOK_TELEGRAM_URL") or "https://api.telegram.org"

MAIL_URL = env.url("DUTCHBOOK_MAIL", ("mailtos", "mailto"))
_mail = urlsplit((MAIL_URL or "").lower())
# Such a recipient would get everybody's alerts.
if _mail.path.strip("/") or parse_qs(_mail.query).keys() & {"to", "cc", "bcc"}:
    raise SettingError("DUTCHBOOK_MAIL", "must name a mail server and no recipient")
