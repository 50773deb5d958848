"""Django's settings, one file a topic. Importing them writes nothing."""

from project import environment as _environment
from project.settings.alerts import *
from project.settings.api import *
from project.settings.database import *
from project.settings.desk import *
from project.settings.logs import *
from project.settings.messaging import *
from project.settings.models import *
from project.settings.operations import *
from project.settings.panel import *
from project.settings.polymarket import *
from project.settings.production import *
from project.settings.security import *
from project.settings.web import *

_environment.refuse_unknown_names(_environment.home, _environment.env.names_read)
