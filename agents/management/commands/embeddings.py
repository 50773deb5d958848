from pathlib import Path

from django.conf import settings

from agents.guard import embeddings
from agents.management import base
from agents.management.base import Options, argument, verb


class Command(base.Command):
    help = "The small model that tells which sentences mean the same."
    needs_database = False
    prints_json = False

    @verb(
        "fetch",
        f"Download {embeddings.MODEL} (90 MB) from Hugging Face.",
        argument("folder", nargs="?", type=Path, help="where to put it (default: where the desk looks)"),
    )
    def fetch(self, options: Options) -> None:
        folder = (options["folder"] or settings.EMBEDDINGS_FOLDER).expanduser()
        if not embeddings.is_fetched(folder):
            settings.DUTCHBOOK_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
            embeddings.fetch_model(folder)
        embeddings.sentence_model(folder)
        self.stdout.write(f"{embeddings.MODEL} is ready in {folder}.")
