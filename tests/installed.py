"""Tries Dogeared as it is really installed. It builds an environment, so only CI runs it.

Run it as `python -m tests.installed` from a clone whose work is committed.
"""

import json
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import requests

from tests.fakes.http import Server
from tests.fakes.model import ScriptedModel, call
from tests.fakes.web import Web
from tests.served import ROOT, Client, Served


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def research(model, page):
    model.will(call("extract_content", url=page.url), "Honey keeps for 3,000 years [1].")


def as_a_space(python, folder, model):
    """On the free ZeroGPU kind, with sign-in on. Its device service is a loopback stand-in."""
    with Server(lambda request: {}) as devices:
        space = {
            "SYSTEM": "spaces",
            "SPACE_ID": "someone/dogeared",
            "SPACE_HOST": "someone-dogeared.hf.space",
            "SPACES_ZERO_GPU": "true",
            "SPACES_ZERO_DEVICE_API_URL": devices.url,
            "OAUTH_CLIENT_ID": "id",
            "OAUTH_CLIENT_SECRET": "oauth-secret",
            "OAUTH_SCOPES": "openid profile inference-api",
            "OPENID_PROVIDER_URL": devices.url,
        }
        with Served(folder, model, command=[python, ROOT / "app.py"], **space) as site:
            assert any("startup-report" in request.path for request in devices.requests)
            visitor = Client(site.url, Host=space["SPACE_HOST"])
            assert requests.get(site.url, headers=visitor.headers).ok
            assert "history ends when it restarts" in visitor.get("start").text
            assert "Sign in with Hugging Face" in visitor.get("settings").text
            conversation = visitor.ask("Hello")
            assert Client(site.url).get(f"conversations/{conversation}").status_code == 404
            assert not re.search(r"#owner=\S", site.output)


def as_a_command(dogeared, folder, model):
    with Web() as web, Served(folder, model, command=[dogeared], **web.settings) as site:
        page = web.page("/honey", "Sealed honey keeps for 3,000 years.")
        research(model, page)
        client = Client(site.url)
        assert client.turns(client.ask("Does honey keep?"))[0]["citations"][0]["found"]
        assert client.get("static/page.js").ok
        research(model, page)
        output = run(dogeared, "ask", "Does honey keep?", "--json", env=site.env, cwd=folder)
        assert json.loads(output.splitlines()[-1])["citations"][0]["found"]
        clock = run(dogeared, "tool", "get_current_time_in_timezone", '{"timezone": "Goa"}')
        assert "Asia/Kolkata" in clock
        assert "prompts.yaml" in run(
            dogeared, "deploy", "someone/dogeared", "--dry-run", cwd=folder
        )


def main():
    with tempfile.TemporaryDirectory() as name, ScriptedModel() as model:
        folder = Path(name)
        venv.create(folder / "venv", with_pip=True)
        python, dogeared = folder / "venv/bin/python", folder / "venv/bin/dogeared"
        pip = [python, "-m", "pip", "--quiet"]

        # A Space installs a copy of requirements.txt, in one command with pins of its own.
        version = re.search(r"sdk_version: (\S+)", (ROOT / "README.md").read_text())[1]
        (folder / "requirements.txt").write_text((ROOT / "requirements.txt").read_text())
        added = [f"gradio[oauth,mcp]=={version}", "uvicorn>=0.14.0", "websockets>=10.4", "spaces"]
        run(*pip, "install", "-r", folder / "requirements.txt", *added)
        as_a_space(python, folder, model)
        print("It runs under a Space's pins and environment.")

        run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        for source in (next(folder.glob("dogeared-*.whl")), f"git+{ROOT.as_uri()}"):
            run(*pip, "install", source)
            as_a_command(dogeared, folder, model)
            run(*pip, "uninstall", "--yes", "dogeared")
            print(f"It runs when installed from {source}.")


if __name__ == "__main__":
    sys.exit(main())
