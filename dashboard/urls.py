from django.urls import include, path

urlpatterns = [
    path("", include("dashboard.pages.login")),
    path("", include("dashboard.pages.halting")),
    path("", include("dashboard.pages.inbox")),
    path("", include("dashboard.pages.trade")),
    path("", include("dashboard.pages.decisions")),
    path("", include("dashboard.pages.overview")),
    path("", include("dashboard.pages.positions")),
    path("", include("dashboard.pages.opportunities")),
    path("", include("dashboard.pages.basket")),
    path("", include("dashboard.pages.markets")),
    path("", include("dashboard.pages.relations")),
    path("", include("dashboard.pages.group")),
    path("", include("dashboard.pages.history")),
    path("", include("dashboard.pages.timeline")),
    path("", include("dashboard.pages.accounts")),
    path("", include("dashboard.pages.alerts")),
    path("", include("dashboard.pages.agent")),
    path("", include("dashboard.pages.hire")),
    path("", include("dashboard.pages.people")),
    path("", include("dashboard.pages.security")),
]
