from argparse import Namespace

import pytest

from agent.settings import Settings
from tests.fakes.dog_api import DogApi
from tests.fakes.http import Response
from tests.fakes.model import call
from tests.fakes.web import Web
from ui.terminal import doctor


@pytest.fixture
def examine(model, monkeypatch, capsys):
    async def examine():
        status = await doctor.main(Settings(), Namespace())
        lines = capsys.readouterr().out.splitlines()
        failed = dict(line[6:].split(": ", 1) for line in lines if line.startswith("FAIL"))
        assert status == bool(failed)
        return failed

    model.will(call("get_test_number"), lambda body: body["messages"][-1]["content"])
    with Web() as web, DogApi() as dogs:
        web.use(monkeypatch.setenv)
        web.page("/library", "A public library lends books to everyone.")
        monkeypatch.setenv("DOGEARED_DOG_API_URL", dogs.url)
        examine.web = web
        yield examine


async def test_all_is_well(examine, model):
    assert await examine() == {}
    assert list(model.offered(0)) == ["get_test_number"] and examine.web.searches


async def test_a_model_that_ignores_tools(examine, model):
    model.script.clear()
    assert "did not call its tool. Try DOGEARED_STYLE=json" in (await examine())["model"]


async def test_each_fault_is_named_with_its_cure(examine, model, monkeypatch, tmp_path):
    (tmp_path / "broken.py").write_text("def (")
    monkeypatch.setenv("DOGEARED_TOOLS_DIR", str(tmp_path))
    monkeypatch.setenv("DOGEARED_DATA_DIR", str(tmp_path / "broken.py" / "data"))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-key")
    model.script[:] = [Response({"error": {"message": "Wrong: sk-secret-key"}}, 401)]
    examine.web.blocked["searxng"] = 403
    failed = await examine()
    assert "DOGEARED_DATA_DIR" in failed["storage"]
    assert "broken.py" in failed["tools"]
    assert "dogeared tool web_search" in failed["web_search"]
    assert "OPENAI_API_KEY" in failed["model"] and "sk-secret-key" not in failed["model"]


async def test_broken_prompts_spare_the_model(examine, model, monkeypatch, tmp_path):
    monkeypatch.setenv("DOGEARED_PROMPTS", str(tmp_path / "missing.yaml"))
    assert list(await examine()) == ["prompts"]
    assert model.bodies == []
