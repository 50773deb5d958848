import django_stubs_ext
from django.apps import AppConfig

# Lets annotations such as ModelAdmin[Rule] be evaluated.
django_stubs_ext.monkeypatch()


class AgentsConfig(AppConfig):
    name = "agents"
    verbose_name = "Desk"
    default_auto_field = "django.db.models.BigAutoField"
