from django.utils.translation import gettext_noop

from agents.messages.message import Code

# What a permission is asked for. They are listed so that they reach the catalogue.
ACTIONS = (
    gettext_noop("add a feed"),
    gettext_noop("add a relation"),
    gettext_noop("answer the investigator"),
    gettext_noop("approve a trade"),
    gettext_noop("ask for an approval"),
    gettext_noop("back up the desk"),
    gettext_noop("book a difference"),
    gettext_noop("cancel a trade"),
    gettext_noop("cancel an investigation"),
    gettext_noop("change a rule"),
    gettext_noop("change an agent"),
    gettext_noop("change an allocation"),
    gettext_noop("check a wallet's allowances"),
    gettext_noop("clear a pause"),
    gettext_noop("close a position"),
    gettext_noop("confirm a relation"),
    gettext_noop("delete a recording"),
    gettext_noop("delete a rule"),
    gettext_noop("dismiss a candidate"),
    gettext_noop("distrust a relation"),
    gettext_noop("examine the wallet"),
    gettext_noop("execute a trade"),
    gettext_noop("fire an agent"),
    gettext_noop("forget a template"),
    gettext_noop("go live"),
    gettext_noop("halt trading"),
    gettext_noop("hire an agent"),
    gettext_noop("hire an agent with live funds"),
    gettext_noop("import rules"),
    gettext_noop("invite people"),
    gettext_noop("issue a token"),
    gettext_noop("issue a token with the live scope"),
    gettext_noop("preview a rule"),
    gettext_noop("price a basket"),
    gettext_noop("queue a trade"),
    gettext_noop("read a relation"),
    gettext_noop("read rules"),
    gettext_noop("read the metrics"),
    gettext_noop("record a feed"),
    gettext_noop("redeem"),
    gettext_noop("reinstate a reader"),
    gettext_noop("reject a trade"),
    gettext_noop("remove people"),
    gettext_noop("repair a trade"),
    gettext_noop("reset an account"),
    gettext_noop("resize a trade"),
    gettext_noop("resume trading"),
    gettext_noop("revoke a token"),
    gettext_noop("roll a position"),
    gettext_noop("run a backtest"),
    gettext_noop("run a cycle"),
    gettext_noop("run a rehearsal"),
    gettext_noop("run a trial"),
    gettext_noop("see a wallet"),
    gettext_noop("see the desk's people"),
    gettext_noop("set roles"),
    gettext_noop("settle an unknown order"),
    gettext_noop("share agents"),
    gettext_noop("sign an approval"),
    gettext_noop("start a drill"),
    gettext_noop("start an investigation"),
    gettext_noop("stop a backtest"),
    gettext_noop("stop a drill"),
    gettext_noop("switch converting on or off"),
    gettext_noop("sync an agent"),
    gettext_noop("take away another second factor"),
    gettext_noop("test the alerts"),
    gettext_noop("undo a trade's rules"),
    gettext_noop("use the admin site"),
    gettext_noop("withdraw a request"),
)


class Denied(Code):
    """Why a person may not do something. Each `action` is one of ACTIONS."""

    UNKNOWN_ROLE = gettext_noop("A role is one of {roles}.")
    APPROVAL_LAPSED = gettext_noop("It rests on the approval of {people}, who may no longer give it.")
    NO_SECOND_FACTOR = gettext_noop(
        "Real money is at stake, so {actor} needs a second factor to {action:word}. Set one up on the "
        "Security page. An API token needs the live scope."
    )
    REMOVED = gettext_noop("{actor} has been removed from this desk.")
    NOT_THEIR_AGENT = gettext_noop(
        "{actor} may not {action:word}: that agent is not theirs, and is not shared with them."
    )
    ROLE = gettext_noop("Only an {role:word} may {action:word}, and the role of {actor} is {own:word}.")


class Lookup(Code):
    """Something was asked for that does not exist, or that the person may not see."""

    WHICH_AGENT = gettext_noop("Say which agent. {actor} has: {agents}.")
    NONE = gettext_noop("none")
    AGENT = gettext_noop("{actor} has no agent {name}.")
    TRADE = gettext_noop("There is no trade {id} among the agents of {actor}.")
    POSITION = gettext_noop("There is no position {id} among the agents of {actor}.")
    TOKEN = gettext_noop("{actor} has no token {id}.")
    PERSON = gettext_noop("Nobody on this desk is named {name}.")
    FEED = gettext_noop("{actor} has no agent on the feed {feed}.")
    CANDIDATE = gettext_noop("There is no candidate {id}. Its markets may have closed or changed.")
    SUGGESTION = gettext_noop("There is no suggestion {id} among the agents of {actor}.")
    INVESTIGATION = gettext_noop("There is no investigation {id} among the agents of {actor}.")


class People(Code):
    """Changes to the desk's people, and why one is refused."""

    ALREADY_HERE = gettext_noop("{user} is on the desk already. For a new link, reset their account.")
    INVITED = gettext_noop("{actor} invited {user}, as {role:word}.")
    ROLE_SET = gettext_noop("{actor} set the role of {user} to {role:word}.")
    SHARED = gettext_noop("{actor} shared {agent} with {user}.")
    UNSHARED = gettext_noop("{actor} stopped sharing {agent} with {user}.")
    RESET = gettext_noop("{actor} reset the account of {user}.")
    REMOVED = gettext_noop("{actor} removed {user}.")
    ONLY_ADMIN = gettext_noop("{user} is the only admin who can log in. Make someone else an admin first.")
    BAD_NAME = gettext_noop("A name is 1 to 150 letters, digits or any of @ . + - _, with no spaces.")
    APPROVAL_VOID = gettext_noop("The approval of {user} no longer counts.")
    TRADE_UNAPPROVED = gettext_noop("{trade}: {reason}")


class Credential(Code):
    """Invitation links and API tokens."""

    LINK_EXPIRED = gettext_noop("This link has been used, or has expired. Ask an admin for a new one.")
    LINK_JUST_USED = gettext_noop("This link has just been used.")
    JOINED = gettext_noop("{user} chose a password.")
    UNKNOWN_SCOPE = gettext_noop("A token's scope is one of {scopes}.")
    BAD_NAME = gettext_noop("Name the token after what will use it, in at most {most} characters.")
    ISSUED = gettext_noop("{actor} issued {user} the {scope} token {name}.")
    REVOKED = gettext_noop("{actor} revoked the token {token} of {user}.")


class SecondFactor(Code):
    """Authenticator apps and recovery codes."""

    ALREADY_ON = gettext_noop(
        "Your second factor is on already. To move it to another phone, turn it off first."
    )
    TURNED_ON = gettext_noop("{user} turned on a second factor.")
    OTHER_KEY = gettext_noop(
        "Your authenticator was set up under another secret key than this desk has now. Use a recovery code,"
        " or have an admin reset your account."
    )
    TURNED_OFF = gettext_noop("{user} turned off their second factor.")
    NOT_SET_UP = gettext_noop("This account has no such second factor.")
    WAIT = gettext_noop("Each wrong code doubles the wait. Try again in {seconds} s.")
    WRONG_CODE = gettext_noop(
        "That code is wrong, or has been used. Wait for the next one, and check the phone's clock."
    )
