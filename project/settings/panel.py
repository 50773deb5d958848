"""The review panel reads `panel.yaml` in DUTCHBOOK_HOME, where there is one."""

from project.environment import home

_file = home.path / "panel.yaml"
PANEL_FILE = _file if _file.exists() else None
