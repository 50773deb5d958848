from django.utils.translation import gettext_lazy as _

# Groups of URL names and their labels. A name is also that of its icon in static/dashboard/icons.svg.
NAVIGATION = [
    [
        ("inbox", _("Inbox")),
        ("overview", _("Overview")),
        ("positions", _("Positions")),
    ],
    [
        ("opportunities", _("Opportunities")),
        ("markets", _("Markets")),
        ("relations", _("Relations")),
        ("reviews", _("Reviews")),
        ("investigator", _("Investigator")),
    ],
    [
        ("history", _("History")),
        ("accounts", _("Accounts")),
    ],
    [
        ("agent", _("Agent")),
        ("wallet", _("Wallet")),
        ("alerts", _("Alerts")),
    ],
]
