from django.contrib.auth.models import User
from rest_framework import serializers

from agents.access import permissions, second_factor
from agents.models import ApiToken
from agents.reports.fields import Report


class TokenReport(Report[ApiToken]):
    user = serializers.CharField()

    class Meta:
        model = ApiToken
        fields = ("id", "user", "name", "scope", "created_at", "last_used_at")


class PersonReport(Report[User]):
    name = serializers.CharField(source="username")
    role = serializers.SerializerMethodField()
    agents = serializers.SerializerMethodField()
    joined = serializers.BooleanField(
        source="has_usable_password", help_text="False until they use their link."
    )
    second_factor = serializers.SerializerMethodField()
    last_login_at = serializers.DateTimeField(source="last_login", allow_null=True)

    class Meta:
        model = User
        fields = ("id", "name", "role", "agents", "joined", "second_factor", "last_login_at")

    def get_role(self, user: User) -> str:
        return str(permissions.role_of(user))

    def get_agents(self, user: User) -> list[str]:
        return [agent.name for agent in permissions.visible_agents(user)]

    def get_second_factor(self, user: User) -> bool:
        return second_factor.is_on(user)
