from django.db.models import TextChoices
from django.utils import translation


def in_english(choice: TextChoices) -> str:
    """For a sentence that is stored or sent: it must not take the language of whoever caused it."""
    with translation.override(None):
        return str(choice.label).lower()
