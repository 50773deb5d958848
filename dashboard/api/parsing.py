from typing import Any

from rest_framework import exceptions, parsers


class JsonBodies(parsers.JSONParser):
    def parse(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().parse(*arguments, **options)
        except RecursionError:
            raise exceptions.ParseError("The JSON is nested too deeply.") from None
