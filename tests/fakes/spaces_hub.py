"""The part of Hugging Face's hub that makes Spaces, as huggingface_hub speaks to it."""

import base64
import json
import re
from dataclasses import dataclass, field

from tests.fakes.http import Response, Server

TOKEN = "hf_the_token_that_may_write"


@dataclass
class Space:
    private: bool = False
    hardware: str | None = None
    files: dict = field(default_factory=lambda: {".gitattributes": b""})
    secrets: dict = field(default_factory=dict)


class SpacesHub(Server):
    """The token's account is ada, which has no paid plan unless `paid` is set."""

    def __init__(self):
        super().__init__()
        self.spaces = {}
        self.paid = True

    def handle(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return _error(401, "Invalid username or password.")
        if request.path == "/api/validate-yaml":
            return {"errors": [], "warnings": []}
        if request.path == "/api/repos/create":
            return self._create(request.json)
        route = re.fullmatch(r"/api/spaces/([^/]+/[^/]+)/?(.*)", request.path)
        space = route and self.spaces.get(route[1])
        if not space:
            return _error(404, "Repository not found", {"X-Error-Code": "RepoNotFound"})
        match route[2]:
            case "":
                siblings = [{"rfilename": name} for name in space.files]
                return {"id": route[1], "private": space.private, "siblings": siblings}
            case "settings":
                space.private = request.json["visibility"] == "private"
            case "secrets":
                space.secrets[request.json["key"]] = request.json["value"]
            case "preupload/main":
                mode = {"uploadMode": "regular", "shouldIgnore": False}
                return {"files": [{"path": file["path"], **mode} for file in request.json["files"]]}
            case "commit/main":
                for line in map(json.loads, request.body.splitlines()):
                    value = line["value"]
                    if line["key"] == "file":
                        space.files[value["path"]] = base64.b64decode(value["content"])
                    elif line["key"] == "deletedFile":
                        del space.files[value["path"]]
                address = f"{self.url}/spaces/{route[1]}/commit/{'a' * 40}"
                return {"commitUrl": address, "commitOid": "a" * 40}
            case _:
                return _error(404, "Not found")
        return {}

    def _create(self, wanted):
        name = f"{wanted['organization']}/{wanted['name']}"
        if (wanted["type"], wanted["sdk"]) != ("space", "gradio"):
            return _error(400, "Not a Gradio Space")
        if wanted["organization"] != "ada":
            return _error(403, "You don't have the rights to create a space under this namespace")
        if not self.paid and wanted.get("hardware") != "zero-a10g":
            return _error(402, "A subscription is required")
        self.spaces[name] = Space(wanted.get("visibility") == "private", wanted.get("hardware"))
        return {"url": f"{self.url}/spaces/{name}"}


def _error(status, message, headers=None):
    return Response({"error": message}, status, {"X-Error-Message": message, **(headers or {})})
