from django.urls import include, path

urlpatterns = [
    path("", include("dashboard.pages.login")),
    path("", include("dashboard.pages.halting")),
    path("", include("dashboard.pages.inbox")),
    path("", include("dashboard.pages.trade")),
    path("", include("dashboard.pages.decisions")),
    path("", include("dashboard.pages.overview")),
    path("", include("dashboard.pages.positions")),
    path("", include("dashboard.pages.agent")),
    path("", include("dashboard.pages.hire")),
    path("", include("dashboard.pages.people")),
    path("", include("dashboard.pages.security")),
]
