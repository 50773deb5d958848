"""The folder that holds all of a desk's state."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from agents.errors import DutchbookError

ENV_TEMPLATE = Path(__file__).with_name("env.example")


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def locate(cls) -> "Home":
        return cls(Path(os.environ.get("DUTCHBOOK_HOME") or "~/.dutchbook").expanduser().resolve())

    @property
    def env_file(self) -> Path:
        return self.path / ".env"

    @property
    def secret_key_file(self) -> Path:
        return self.path / "secret-key"

    @property
    def run(self) -> Path:
        """What a running `up` needs, and nothing that has to outlive it."""
        return self.path / "run"

    @property
    def lock_file(self) -> Path:
        """Holds the process id and the address of the latest `up`."""
        return self.run / "up.lock"

    @property
    def redis_url_file(self) -> Path:
        return self.run / "redis-url"

    @property
    def stand_in_file(self) -> Path:
        """Holds the same address, if what answers there is not a real Redis."""
        return self.run / "stand-in-url"

    @property
    def way_back_file(self) -> Path:
        """Says how to return to the code that the database last fitted."""
        return self.path / "way-back"

    def prepare(self) -> None:
        """Create whatever is missing, for its owner's eyes only."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.run.mkdir(mode=0o700, exist_ok=True)
            if not self.env_file.exists():
                write_private(self.env_file, ENV_TEMPLATE.read_text())
            if not self.secret_key_file.exists():
                write_private(self.secret_key_file, secrets.token_urlsafe(50))
        except OSError as error:
            raise DutchbookError(
                f"Cannot set up {self.path}: {error.strerror}. "
                "Set DUTCHBOOK_HOME to a folder that you can write to."
            ) from error


def write_private(path: Path, text: str) -> None:
    """Write a file that only its owner can read, and that nobody sees half written."""
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_text(text)
    draft.replace(path)


def read_if_present(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig").rstrip()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnicodeDecodeError:
        raise DutchbookError(f"Cannot read {path}. Save it as UTF-8.") from None
    except OSError as error:
        raise DutchbookError(f"Cannot read {path}: {error}") from error
