from importlib import import_module

from django.apps import AppConfig


class ProjectConfig(AppConfig):
    name = "project"

    def ready(self) -> None:
        # The desk queues tasks by name on Celery's current app, which has to be ours in every process.
        import_module("project.celery")
