"""Read compose.yaml, and turn its services into a PostgreSQL server and containers."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from container.image import Image
from container.process import Container
from tests.postgres import Server

_VARIABLE = re.compile(r"\$(?:\$|\{(\w+):\?[^}]*\})?")


def read_services(file: Path, variables: Mapping[str, str]) -> dict[str, Any]:
    """Only `$$` and `${NAME:?message}` are filled in, so no variable can have a default."""

    def value(found: re.Match[str]) -> str:
        if found[0] == "$":
            sys.exit(f"{file.name}: write each `$` as `$$` or as `${{NAME:?message}}`.")
        return variables[found[1]] if found[1] else "$"

    return yaml.safe_load(_VARIABLE.sub(value, file.read_text()))["services"]


def start_database(service: Mapping[str, Any]) -> Server:
    """Do what the image `postgres` does with its variables."""
    variables = service["environment"]
    server = Server(user=variables["POSTGRES_USER"], password=variables["POSTGRES_PASSWORD"])
    try:
        server.new_database(variables["POSTGRES_DB"])
    except BaseException:
        server.close()
        raise
    return server


def container_of(service: Mapping[str, Any], image: Image, database: Server) -> Container:
    def here(text: str) -> str:
        """In Compose's network a service's name is a host."""
        if "://" in text and "@database/" not in text:
            sys.exit(f"compose.yaml: {text} is not on the service `database`.")
        return text.replace("@database/", f"@127.0.0.1:{database.port}/")

    command = [*service.get("entrypoint", image.entrypoint), *service["command"]]
    variables = {name: here(value) for name, value in service["environment"].items()}
    return Container(image, [here(part) for part in command], variables)
