"""Two real replicas on one PostgreSQL, behind a real nginx with the shipped configuration."""

import os
import subprocess
from contextlib import ExitStack

import psutil
import pytest
import requests
from gradio_client import Client as GradioClient

from tests.fakes.model import Say
from tests.programs import find
from tests.served import ROOT, Client, Served, free_port, until

pytestmark = pytest.mark.postgres


@pytest.fixture(scope="module")
def replicas(tmp_path_factory, shared_model, postgres):
    settings = {"DOGEARED_DATABASE_URL": postgres.new_database(), "DOGEARED_TURNS_PER_VISITOR": 4}
    pair = [
        Served(tmp_path_factory.mktemp("r"), shared_model, "--public", **settings) for _ in "ab"
    ]
    with ExitStack() as stack:
        for replica in pair:  # at once, so that both try to make the tables
            stack.callback(replica.start().kill)
        yield [replica.wait() for replica in pair]


@pytest.fixture(scope="module")
def front(tmp_path_factory, replicas):
    program, folder, port = find("nginx"), tmp_path_factory.mktemp("nginx"), free_port()
    site = (ROOT / "hosting/nginx.conf").read_text().replace("8080", f"127.0.0.1:{port}")
    site = site.replace(":7861;", f":{replicas[0].port};").replace(
        ":7862;", f":{replicas[1].port};"
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    user = "user root;" if os.geteuid() == 0 else ""
    http = f"http {{ access_log off; {paths}\n{site}}}"
    main = f"daemon off; {user} pid {folder}/pid; events {{}} {http}"
    (folder / "nginx.conf").write_text(main)
    with subprocess.Popen([program, "-e", folder / "log", "-c", folder / "nginx.conf"]) as nginx:
        until((folder / "pid").exists)
        yield f"http://127.0.0.1:{port}"
        nginx.terminate()


def on_both(replicas):
    first = Client(replicas[0].url)
    return first, Client(replicas[1].url, first.token)


def test_history_shelves_files_and_caps_are_shared(replicas, model):
    first, second = on_both(replicas)
    assert replicas[0].owner_token == replicas[1].owner_token
    first.tool("add_book", title="Emma", rating=5)
    file = first.post("upload?name=a.txt", data=b"Some text.").json()["id"]
    conversation = first.ask("Question one")
    second.ask("Question two", conversation=conversation, attachments=[file])
    assert all(text in model.prompt() for text in ("Question one", "Emma", "Some text."))
    for client in (first, second):
        client.ask("More")
    assert [c.post("send", json={"text": "No"}).status_code for c in (first, second)] == [429, 429]


def test_one_replica_follows_and_stops_the_others_turn(replicas, model):
    first, second = on_both(replicas)
    model.will(Say("Half an answer", stall=True))
    conversation = next(first.begin("Go"))["conversation"]
    until(lambda: second.turns(conversation)[0]["answer"] == "Half an answer")
    assert second.post(f"conversations/{conversation}/stop").ok and model.hung_up.wait(5)
    assert "Stopped" in second.get(f"conversations/{conversation}/follow").text


def test_a_lost_database_is_named_and_then_recovers(replicas, model, postgres):
    client, _ = on_both(replicas)
    conversation = client.ask("Before")
    postgres.stop()
    try:
        assert requests.get(f"{client.url}/health").status_code == 503
        assert "database cannot be reached" in client.post("send", json={"text": "During"}).text
    finally:
        postgres.start()
    client.ask("After", conversation=conversation)
    assert len(client.turns(conversation)) == 2 and requests.get(f"{client.url}/health").ok


def test_through_nginx_a_conversation_outlives_its_replica(replicas, front, model):
    assert (
        GradioClient(front, verbose=False, analytics_enabled=False).predict("Hi", api_name="/ask")
        == model.fallback
    )
    client = Client(front)
    model.will(Say("Half an answer", stall=True))
    frames = client.begin("Go")
    conversation = next(frames)["conversation"]  # so nginx is not buffering
    until(lambda: client.turns(conversation)[0]["answer"])
    caller = model.requests[-1].connection.getpeername()
    for replica in replicas:
        if caller in [c.laddr for c in psutil.Process(replica.process.pid).net_connections()]:
            replica.kill()
    assert sum(replica.process.poll() is None for replica in replicas) == 1
    client.ask("Go on", conversation=conversation)
    assert [turn["answer"] for turn in client.turns(conversation)] == [
        "Half an answer",
        model.fallback,
    ]
