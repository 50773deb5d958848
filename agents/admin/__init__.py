"""Django admin: rules and relations are managed here, and everything else can be read."""

from django.contrib import admin

from agents.admin import records, relations, rules

__all__ = ["records", "relations", "rules"]

admin.site.site_header = admin.site.site_title = "Dutchbook"
admin.site.index_title = "Rules, relations and records"
