"""`dutchbook help`: the desk's own commands, without the dozens that Django brings for developers."""

import django
from django.core.management import get_commands, load_command_class

OUR_APPS = ("project", "agents", "dashboard")
FROM_DJANGO = {
    "changepassword": "Set a user's password.",
    "createsuperuser": "Create another admin.",
}


def overview(program: str) -> str:
    django.setup()
    ours = {
        name: load_command_class(app, name).help for name, app in get_commands().items() if app in OUR_APPS
    }
    lines = [f"  {name:<17}{text}" for name, text in sorted({**ours, **FROM_DJANGO}.items())]
    return "\n".join(
        [
            f"Dutchbook, an arbitrage desk for Polymarket. Start with `{program} up`.\n",
            *lines,
            f"\n`{program} COMMAND --help` says more. `{program} help --commands` lists Django's too.",
        ]
    )
