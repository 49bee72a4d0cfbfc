"""The guard is tested as a pure function, and against these tests' own loopback servers."""

import asyncio
import gzip
import socket
import ssl
import subprocess
import threading
from ipaddress import IPv4Address, IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.visitor import Visitor
from tests.fakes.http import Response, Server
from tools._http import Http, HttpProblem, Refused, fetch_picture
from tools._transfer import is_public, same_service

OWNER, GUEST = Visitor(), Visitor("guest")


@pytest.fixture
def listener():
    """A socket that shows whether anything so much as connected to it."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield listening


@pytest.fixture
def names(monkeypatch):
    """A name server: each name has a list of addresses, and any other name is unknown."""
    known, real = {"127.0.0.1": ["127.0.0.1"]}, socket.getaddrinfo

    def look_up(host, *args, **kwargs):
        if host not in known:
            raise socket.gaierror
        return [found for address in known[host] for found in real(address, *args, **kwargs)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return known


def port_of(server):
    return server.url.rpartition(":")[2]


def assert_untouched(listener):
    with pytest.raises(BlockingIOError):
        listener.accept()


def redirect(to, **headers):
    return lambda request: Response("", 302, {"Location": to, **headers})


def test_only_addresses_on_the_internet_are_public():
    private = """0.0.0.0 127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1
        192.0.0.8 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 fec0::1 ff0e::1
        ::127.0.0.1 ::ffff:0:a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1"""
    assert [address for address in private.split() if is_public(address)] == []
    assert all(map(is_public, ["93.184.216.34", "2606:4700::1", "64:ff9b::93.184.216.34"]))


@given(st.ip_addresses(v=4), st.sampled_from(["::ffff:0:0", "64:ff9b::"]))
def test_an_address_wrapped_in_ipv6_is_judged_as_itself(address: IPv4Address, prefix):
    assert is_public(str(IPv6Address(prefix) + int(address))) == is_public(str(address))


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        "127.1",
        "2130706433",
        "0x7f.0.0.1",
        "0177.0.0.1",
        "[::ffff:127.0.0.1]",
        "user@127.0.0.1",
        "%31%32%37.0.0.1",
        "１２７.0.0.1",
    ],
)
async def test_a_private_address_is_refused_before_connecting_however_spelt(listener, host):
    with pytest.raises(HttpProblem, match=r"private address|not a valid"):
        await Http().get(f"http://{host}:{listener.getsockname()[1]}/", visitor=OWNER)
    assert_untouched(listener)


async def test_a_name_is_judged_by_its_address_at_every_redirect(listener, names, monkeypatch):
    names |= {"wiki.test": ["127.0.0.1"], "inner.test": ["127.0.0.1"]}
    monkeypatch.setenv("DOGEARED_ALLOW_HOSTS", "other.test, Wiki.test")
    with Server(redirect(f"http://inner.test:{listener.getsockname()[1]}/")) as server:
        for terms in ({"visitor": OWNER}, {"trusted": True}):
            with pytest.raises(Refused, match=r"inner\.test is a private address"):
                await Http().get(f"http://wiki.test:{port_of(server)}/", **terms)
    assert len(server.requests) == 2
    assert_untouched(listener)


async def test_allowed_hosts_are_the_owners_unless_extended(web, monkeypatch):
    url = web.page("/cover", body=b"picture").url
    assert await fetch_picture(url, OWNER) == b"picture"
    for visitor in (GUEST, None):
        with pytest.raises(Refused):
            await Http().get(url, visitor=visitor)
    monkeypatch.setenv("DOGEARED_ALLOW_HOSTS_FOR_VISITORS", "true")
    assert await fetch_picture(url, GUEST) == b"picture"


async def test_only_http_is_spoken(web, tmp_path):
    file = tmp_path / "note.txt"
    file.write_text("private")
    for url in (file.as_uri(), str(file), web.page("/go", body=redirect(file.as_uri())).url):
        with pytest.raises(Refused, match="http://"):
            await Http().get(url, visitor=OWNER)


async def test_no_credentials_are_sent_unasked(web, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    web.page("/end", "Done")
    start = web.page("/start", body=redirect("/end", **{"Set-Cookie": "seen=1"}))
    http = Http()
    assert (await http.get(start.url, visitor=OWNER)).url == f"{web.url}/end"
    await http.get(f"{web.url}/end", visitor=OWNER)
    assert [request.headers["Cookie"] for request in web.requests] == [None, "seen=1", None]
    assert not any(request.headers["Authorization"] for request in web.requests)


async def test_a_key_does_not_follow_a_redirect_elsewhere(web):
    with Server(redirect(web.page("/end").url)) as service:
        await Http().get(service.url, headers={"X-Key": "secret"}, trusted=True, visitor=OWNER)
    assert service.requests[0].headers["X-Key"] == "secret"
    assert web.requests[0].headers["X-Key"] is None


def test_a_service_is_one_scheme_host_and_port():
    assert same_service("http://a.test/x", "http://a.test:80/y")
    assert same_service("http://a.test/", "https://a.test/")
    assert same_service("http://a.test:8080/", "https://a.test:8080/")
    assert not same_service("http://a.test:8080/", "https://a.test/")
    for target in (
        "http://a.test/",
        "http://a.test:443/",
        "https://a.test:444/",
        "https://b.test/",
    ):
        assert not same_service("https://a.test/", target)


async def test_trust_does_not_follow_a_redirect_to_another_port(web, listener):
    end = web.page("/end", body=b"done")
    near = web.page("/near", body=redirect(end.url))
    assert (await Http().get(near.url, trusted=True)).content == b"done"
    far = web.page("/far", body=redirect(f"http://127.0.0.1:{listener.getsockname()[1]}/"))
    with pytest.raises(Refused):
        await Http().get(far.url, trusted=True)
    assert_untouched(listener)


async def test_trust_does_not_return_after_another_site(web, names, monkeypatch):
    names["other.test"] = ["127.0.0.1"]
    monkeypatch.setenv("DOGEARED_ALLOW_HOSTS", "other.test")
    with Server(redirect(web.page("/admin").url)) as other, pytest.raises(Refused):
        start = web.page("/start", body=redirect(f"http://other.test:{port_of(other)}/"))
        await Http().get(start.url, trusted=True, visitor=OWNER)
    assert len(other.requests) == 1 and web.visits("/admin") == 0


async def test_pages_use_a_proxy_only_when_told_to(names, monkeypatch):
    names["inner.test"] = ["127.0.0.1"]
    with Server(lambda request: "by proxy") as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert (await Http().get("http://service.test/", trusted=True)).content == b"by proxy"
        with pytest.raises(HttpProblem, match="was not found"):
            await Http().get("http://page.test/")
        monkeypatch.setenv("DOGEARED_PAGE_PROXY", proxy.url)
        assert (await Http().get("http://page.test/")).content == b"by proxy"
        with pytest.raises(Refused):
            await Http().get(f"http://inner.test:{port_of(proxy)}/")
    assert len(proxy.requests) == 2


async def test_certificates_and_their_names_are_checked(names, tmp_path, monkeypatch):
    names |= {"right.test": ["127.0.0.1"], "wrong.test": ["127.0.0.1"]}
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=t"
    make += " -addext subjectAltName=DNS:right.test -keyout key.pem -out cert.pem"
    await asyncio.to_thread(subprocess.run, make.split(), cwd=tmp_path, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    server = Server(lambda request: "secure")
    server._server.socket = tls.wrap_socket(server._server.socket, server_side=True)

    async def get(host):
        return await Http().get(f"https://{host}:{port_of(server)}/", trusted=True)

    with server:
        with pytest.raises(HttpProblem, match="certificate"):
            await get("right.test")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "cert.pem"))
        assert (await get("right.test")).content == b"secure"
        with pytest.raises(HttpProblem, match="certificate"):
            await get("wrong.test")


def endless(request):
    return Response(iter(lambda: b"x" * 10_000, None))


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ({"body": b"x" * 200_000}, "larger than 0.1 MB"),
        ({"body": endless}, "larger than 0.1 MB"),
        (
            {"body": gzip.compress(bytes(5_000_000)), "headers": {"Content-Encoding": "gzip"}},
            "larger than 0.1 MB",
        ),
        ({"body": b"not gzip", "headers": {"Content-Encoding": "gzip"}}, "damaged"),
        ({"body": b"short", "headers": {"Content-Length": 99, "Connection": "close"}}, "broke"),
        ({"body": redirect("/bad")}, "redirects more than"),
        ({"body": redirect("http://[")}, "not a valid web address"),
    ],
)
async def test_a_bad_reply_is_named(web, response, cause):
    with pytest.raises(HttpProblem, match=cause):
        await Http().get(web.page("/bad", **response).url, visitor=OWNER, max_bytes=100_000)


async def test_a_redirects_body_is_not_read(web):
    end = web.page("/end", body=b"done")
    start = web.page("/start", body=endless(None).body, status=302, headers={"Location": end.url})
    assert (await Http().get(start.url, visitor=OWNER)).content == b"done"


async def test_an_error_carries_its_status(web):
    with pytest.raises(HttpProblem, match=r"429 \(Too Many Requests\)") as raised:
        await Http().get(web.page("/busy", status=429).url, trusted=True)
    assert raised.value.status == 429


@pytest.mark.parametrize("start", [b"X-Slow: ", b"Content-Length: 99999\r\n\r\n"])
@pytest.mark.parametrize("stopped", [True, False])
async def test_a_drip_ends_at_the_deadline_or_on_stop(web, start, stopped):
    dripping, hung_up = threading.Event(), threading.Event()

    def drip(request):
        try:
            request.connection.sendall(b"HTTP/1.1 200 OK\r\n" + start)
            while not web.closing.wait(0.01):
                request.connection.sendall(b"x")
                dripping.set()
        finally:
            hung_up.set()

    url = web.page("/drip", body=drip).url
    task = asyncio.create_task(Http().get(url, visitor=OWNER, seconds=60 if stopped else 0.5))
    if stopped:
        assert await asyncio.to_thread(dripping.wait, 10)
        task.cancel()
    else:
        with pytest.raises(HttpProblem, match=r"longer than 0\.5 seconds"):
            await task
    assert await asyncio.to_thread(hung_up.wait, 10)
