"""Invitation links, API tokens and sessions: making them, recognising them and ending them."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import DatabaseError, transaction
from django.db.models import QuerySet

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import NotFound, Refused
from agents.messages.access import Credential, Lookup
from agents.models import ApiToken, ChatInvitation, Invitation
from agents.platform import clock, database, events, locks

INVITATION_LIFE = timedelta(days=3)
# Lets a secret scanner recognise a token that has leaked into a repository.
TOKEN_PREFIX = "dutchbook_"
# Noting every use would make each read a write.
USE_NOTED_EVERY = timedelta(minutes=1)
LONGEST_NAME = 60


def new_link(user: User) -> str:
    """A link at which the user chooses a password. It replaces any earlier one."""
    secret = secrets.token_urlsafe(32)
    values = {"digest": digest(secret), "expires_at": clock.now() + INVITATION_LIFE}
    Invitation.objects.update_or_create(user=user, defaults=values)
    return f"{settings.DESK_URL}/join/{secret}/"


def invited_by(secret: str) -> User:
    invitation = Invitation.objects.filter(digest=digest(secret), expires_at__gt=clock.now()).first()
    if invitation is None or not invitation.user.is_active:
        raise NotFound(Credential.LINK_EXPIRED())
    return invitation.user


@transaction.atomic
def accept(secret: str, password: str) -> User:
    user = invited_by(secret)
    # Of two people who send the form at once, only one deletes the row.
    deleted, _ = Invitation.objects.filter(digest=digest(secret)).delete()
    if not deleted:
        raise NotFound(Credential.LINK_JUST_USED())
    user.set_password(password)
    user.save(update_fields=["password"])
    events.record(None, "people.joined", Credential.JOINED(user=user), actor=user)
    return user


@transaction.atomic
def issue_token(
    actor: User, user: User, name: str, scope: str = ApiToken.Scope.WRITE
) -> tuple[ApiToken, str]:
    """Create a token, and return it with its secret, which cannot be shown again."""
    permissions.require(actor, Role.ADMIN, "issue a token")
    if scope == ApiToken.Scope.LIVE:
        permissions.require_verified(actor, "issue a token with the live scope")
    if scope not in ApiToken.Scope.values:
        raise Refused(Credential.UNKNOWN_SCOPE(scopes=", ".join(ApiToken.Scope.values)))
    if not 0 < len(name := name.strip()) <= LONGEST_NAME or not name.isprintable():
        raise Refused(Credential.BAD_NAME(most=LONGEST_NAME))
    secret = TOKEN_PREFIX + secrets.token_urlsafe(32)
    token = user.api_tokens.create(name=name, scope=scope, digest=digest(secret), created_at=clock.now())
    events.record(
        None, "people.token", Credential.ISSUED(actor=actor, user=user, scope=scope, name=name), actor=actor
    )
    return token, secret


def visible_tokens(actor: User) -> QuerySet[ApiToken]:
    tokens = ApiToken.objects.select_related("user")
    return tokens if actor.is_superuser else tokens.filter(user=actor)


@transaction.atomic
def revoke_token(actor: User, token_id: int) -> None:
    """Delete a token. Anyone may revoke their own."""
    permissions.require(actor, Role.VIEWER, "revoke a token")
    token = visible_tokens(actor).filter(pk=token_id).first()
    if token is None:
        raise NotFound(Lookup.TOKEN(actor=actor, id=token_id))
    token.delete()
    events.record(
        None, "people.token", Credential.REVOKED(actor=actor, token=token, user=token.user), actor=actor
    )


def use_token(secret: str) -> ApiToken | None:
    """The token that has this secret. With the live scope, its `user` counts as verified."""
    token = ApiToken.objects.select_related("user").filter(digest=digest(secret)).first()
    if token is None or not token.user.is_active:
        return None
    if token.last_used_at is None or clock.now() - token.last_used_at >= USE_NOTED_EVERY:
        with suppress(DatabaseError), database.impatient():  # A halt must not wait for this.
            ApiToken.objects.filter(pk=token.pk).update(last_used_at=clock.now())
    if token.scope == ApiToken.Scope.LIVE:
        permissions.vouch_for(token.user)
    return token


def end_sessions(user: User, *, but: str | None = None) -> None:
    for session in Session.objects.exclude(session_key=but or ""):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()


def withdraw_all(user: User) -> None:
    """End the user's password, invitations, tokens, sessions and alert channels, their chat among them."""
    user.set_unusable_password()
    locks.update(user, password=user.password)
    Invitation.objects.filter(user=user).delete()
    ChatInvitation.objects.filter(user=user).delete()
    user.alert_channels.all().delete()
    user.api_tokens.all().delete()
    end_sessions(user)


def digest(secret: str) -> str:
    """Hash a secret. A fast hash will do: unlike a password, 256 random bits cannot be guessed."""
    return hashlib.sha256(secret.encode()).hexdigest()
