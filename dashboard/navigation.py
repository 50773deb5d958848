from django.utils.translation import gettext_lazy as _

# A URL name and its label. The name is also that of its icon in static/dashboard/icons.svg.
NAVIGATION = [
    ("inbox", _("Inbox")),
    ("overview", _("Overview")),
    ("positions", _("Positions")),
    ("agent", _("Agent")),
]
