"""The owner's list of servers, in the `mcpServers` JSON that other clients use."""

import json
import os
import re
from pathlib import Path
from typing import Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator

from agent.errors import Problem, explain
from agent.logs import redact

_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)\}")


class Entry(BaseModel):
    """Keys that only other clients know are ignored, so that one file can serve several."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = Field("", validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}
    type: str = Field("", validation_alias=AliasChoices("type", "transport"))
    disabled: bool = False

    approval: bool = True
    owner_only: bool = True
    seconds: float = Field(60, gt=0)
    connect_seconds: float = Field(15, gt=0)

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('a server needs either "command" or "url"')
        return self

    def filled_in(self) -> Self:
        """With each ${NAME} read from the environment: the only way that a key gets to a server."""
        return self.model_validate_json(_VARIABLE.sub(_value_in_json, self.model_dump_json()))

    def hide_keys(self, text: str) -> str:
        """Servers echo their keys in their errors."""
        values = [*self.env.values(), *self.headers.values()]
        return redact(text, *(value.rpartition(" ")[2] for value in values))


class _File(BaseModel):
    servers: dict[str, Entry] = Field(validation_alias=AliasChoices("mcpServers", "servers"))


def read(path: Path) -> dict[str, Entry]:
    try:
        listed = json.loads(path.expanduser().read_bytes())
        if not isinstance(listed, dict):
            raise Problem(f'{path} must hold a JSON object with the key "mcpServers".')
        servers = _File.model_validate(listed).servers
    except OSError as error:
        raise Problem(f"Cannot read DOGEARED_MCP_CONFIG, {path}: {error.strerror}.") from None
    except ValidationError as error:
        raise Problem(f"In {path}, {explain(error)}.") from None
    except (ValueError, RecursionError) as error:
        raise Problem(f"{path} is not valid JSON: {error}.") from None
    return {name: entry for name, entry in servers.items() if not entry.disabled}


def _value_in_json(variable: re.Match[str]) -> str:
    if variable[1] not in os.environ:
        raise Problem(f"{variable[1]} is not set")
    return json.dumps(os.environ[variable[1]])[1:-1]
