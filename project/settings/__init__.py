"""Django's settings, one file a topic. Importing them writes nothing."""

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
