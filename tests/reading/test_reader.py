import asyncio
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from agent.errors import Problem
from tools.web.reading import Document, Reader
from tools.web.reading import reader as pool

ROOT = Path(__file__).parents[2]
PAGE = b"<html><title>Lamps</title><p>Trim the wick."
READ = Document("Lamps", "Trim the wick.")


def workers(parent=None):
    return {
        p for p in psutil.Process(parent).children() if running(p) and "_parsers" in p.cmdline()
    }


def running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def until(condition):
    for _ in range(1000):
        if condition():
            return
        await asyncio.sleep(0.01)
    pytest.fail("The condition never held.")


@pytest.fixture
def others():
    """Workers that belong to other tests' readers."""
    return workers()


@pytest.fixture
def reader(others):
    reader = Reader()
    yield reader
    reader.close()


@pytest.fixture
async def stuck(reader, others):
    """The reader's only worker, frozen as if by a parse that never ends."""
    await reader.read(PAGE)
    (worker,) = workers() - others
    worker.suspend()
    return worker


async def test_concurrent_reads_get_their_own_answers(reader, others):
    documents = await asyncio.gather(*(reader.read(b"Text %d" % n) for n in range(40)))
    assert [document.text for document in documents] == [f"Text {n}" for n in range(40)]
    assert len(workers() - others) <= pool.USUAL_WORKERS


async def test_warm_workers_are_used_and_outlive_a_refusal(reader, others):
    reader.warm()
    await until(lambda: len(workers() - others) == pool.USUAL_WORKERS)
    warmed = workers()
    reader.warm()
    with pytest.raises(Problem, match="binary"):
        await reader.read(bytes(100))
    assert await reader.read(PAGE) == READ
    assert workers() == warmed


async def test_a_stuck_parse_stalls_nobody_and_ends_at_the_deadline(reader, stuck, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pool, "DEADLINE_SECONDS", 1.5)
        slow = asyncio.create_task(reader.read(PAGE))
        await asyncio.sleep(0.1)
    assert await reader.read(PAGE) == READ
    with pytest.raises(Problem, match="too long"):
        await slow
    assert not running(stuck)


async def test_an_abandoned_parse_is_killed(reader, stuck):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(reader.read(PAGE), 0.1)
    await until(lambda: not running(stuck))
    assert await reader.read(PAGE) == READ


async def test_a_crash_fails_one_read(reader, stuck):
    task = asyncio.create_task(reader.read(PAGE))
    await asyncio.sleep(0.2)
    stuck.kill()
    with pytest.raises(Problem, match="stopped"):
        await task
    assert await reader.read(PAGE) == READ


async def test_a_worker_that_died_idle_is_replaced(reader, stuck):
    stuck.kill()
    await until(lambda: not running(stuck) and stuck.num_threads() == 1)
    assert await reader.read(PAGE) == READ


async def test_closing_ends_reads_and_workers(reader, stuck):
    task = asyncio.create_task(reader.read(PAGE))
    await asyncio.sleep(0.1)
    reader.close()
    for read in (task, reader.read(PAGE)):
        with pytest.raises(Problem):
            await read
    assert not running(stuck)


async def test_limits(reader):
    with pytest.raises(Problem, match="too large"):
        await reader.read(bytes(pool.MAX_BYTES + 1))
    assert (await reader.read(b"<html>" + b"<div>" * 2000 + b"Deep")).text == "Deep"


async def test_a_worker_that_has_grown_is_not_kept(reader, others):
    with pytest.raises(Problem, match="too large"):
        await reader.read(b"a" * 45_000_000)
    assert not workers() - others


def test_a_reader_outlives_its_event_loop(reader):
    assert [asyncio.run(reader.read(PAGE)) for _ in range(2)] == [READ, READ]


async def test_workers_run_from_anywhere_import_little_and_die_with_their_parent(tmp_path):
    (tmp_path / "queue.py").write_text("raise SystemExit('not the standard library')")
    script = (
        f"import sys, asyncio; sys.path.insert(0, {str(ROOT)!r});"
        "from tools.web.reading import Reader; reader = Reader();"
        "print(asyncio.run(reader.read(b'Hello')).text, flush=True); input()"
    )
    parent = await asyncio.create_subprocess_exec(
        sys.executable, "-Pc", script, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    try:
        assert (await parent.stdout.readline()).strip() == b"Hello"
        (worker,) = workers(parent.pid)
        if psutil.LINUX:
            assert not [each for each in worker.memory_maps() if "pydantic" in each.path]
    finally:
        parent.kill()
        await parent.wait()
    await until(lambda: not running(worker))
