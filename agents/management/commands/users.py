from django.contrib.auth.models import User

from agents.access import credentials, people, permissions
from agents.access.permissions import Role
from agents.management import base
from agents.management.base import Options, argument, verb
from agents.models import ApiToken
from agents.reports.people import PersonReport, TokenReport

NAME = argument("name")
AGENT = argument("agent", help="a name or an id")
ROLES = [str(role) for role in Role]


class Command(base.Command):
    help = "Invite people, set their roles, share agents, issue API tokens and recover accounts."

    @verb("list", "Show everyone on the desk.")
    def list_(self, options: Options) -> None:
        everyone = PersonReport(people.everyone(self.actor(options)), many=True).data
        if options["json"]:
            self.emit_json(everyone)
            return
        rows = (
            [
                each["name"],
                each["role"] if each["joined"] else f"{each['role']} (invited)",
                "on" if each["second_factor"] else "off",
                ", ".join(each["agents"]),
            ]
            for each in everyone
        )
        self.emit_table(["Name", "Role", "Second factor", "Agents"], rows)

    @verb(
        "invite",
        "Add a person, and print the one-time link at which they choose a password.",
        NAME,
        argument("--role", choices=ROLES, default="viewer"),
        argument("--agent", action="append", default=[], help="an agent to share with them; may be repeated"),
    )
    def invite(self, options: Options) -> None:
        actor = self.actor(options)
        agents = [permissions.get_agent(actor, name) for name in options["agent"]]
        user, link = people.invite(actor, options["name"], Role.named(options["role"]), agents)
        self._done(options, user, _hand_over(user, link), link=link)

    @verb("role", "Set a person's role.", NAME, argument("role", choices=ROLES))
    def role(self, options: Options) -> None:
        people.set_role(self.actor(options), user := self._user(options), Role.named(options["role"]))
        self._done(options, user, f"The role of {user} is {options['role']}.")

    @verb("share", "Let a person see an agent.", NAME, AGENT)
    def share(self, options: Options) -> None:
        actor, user = self.actor(options), self._user(options)
        people.share(actor, user, agent := permissions.get_agent(actor, options["agent"]))
        self._done(options, user, f"{agent} is shared with {user}.")

    @verb("unshare", "Take an agent away from a person.", NAME, AGENT)
    def unshare(self, options: Options) -> None:
        actor, user = self.actor(options), self._user(options)
        people.unshare(actor, user, agent := permissions.get_agent(actor, options["agent"]))
        self._done(options, user, f"{agent} is no longer shared with {user}.")

    @verb("reset", "Recover an account: end its password, second factor and tokens, and print a link.", NAME)
    def reset(self, options: Options) -> None:
        link = people.reset(self.actor(options), user := self._user(options))
        self._done(options, user, _hand_over(user, link), link=link)

    @verb("remove", "Shut a person out. History keeps their name.", NAME)
    def remove(self, options: Options) -> None:
        people.remove(self.actor(options), user := self._user(options))
        self._done(options, user, f"Removed {user}.")

    @verb(
        "token",
        "Issue an API token that acts as a person, and print it once.",
        NAME,
        argument("--label", default="API", help="what will use it"),
        argument(
            "--scope",
            choices=ApiToken.Scope.values,
            default=ApiToken.Scope.WRITE,
            help="only a live token may move real money (default: write)",
        ),
    )
    def token(self, options: Options) -> None:
        actor, user = self.actor(options), self._user(options)
        token, secret = credentials.issue_token(actor, user, options["label"], options["scope"])
        if options["json"]:
            self.emit_json({**TokenReport(token).data, "token": secret})
        else:
            self.stdout.write(secret)

    @verb("tokens", "Show the API tokens.")
    def tokens(self, options: Options) -> None:
        tokens = TokenReport(credentials.visible_tokens(self.actor(options)), many=True).data
        if options["json"]:
            self.emit_json(tokens)
            return
        names = ("id", "user", "name", "scope", "last_used_at")
        rows = ([token[name] for name in names] for token in tokens)
        self.emit_table(["Id", "Person", "Label", "Scope", "Last used"], rows)

    @verb("revoke", "End an API token.", argument("id", type=int))
    def revoke(self, options: Options) -> None:
        credentials.revoke_token(self.actor(options), options["id"])
        if options["json"]:
            self.emit_json({"id": options["id"]})
        else:
            self.stdout.write(f"Revoked token {options['id']}.")

    def _user(self, options: Options) -> User:
        return people.get(self.actor(options), options["name"])

    def _done(self, options: Options, user: User, message: str, **more: str) -> None:
        if options["json"]:
            self.emit_json({**PersonReport(user).data, **more})
        else:
            self.stdout.write(message)


def _hand_over(user: User, link: str) -> str:
    return f"Give {user} this link. It works once, for {credentials.INVITATION_LIFE.days} days:\n\n  {link}\n"
