import asyncio

import pytest

from tools._cache import Cache


async def made_anew(cache, keys):
    made = []

    async def make(key):
        made.append(key)
        return key

    for key in keys:
        assert await cache.get(key, lambda key=key: make(key)) == key
    return made


async def test_the_oldest_goes_when_room_runs_out():
    keys = ["aa", "bb", "aa", "cc", "bb", "aa"]
    assert await made_anew(Cache(60, 4, len), keys) == ["aa", "bb", "cc", "aa"]


async def test_what_has_expired_or_is_empty_is_made_again():
    assert await made_anew(Cache(0, 9, len), ["a", "a"]) == ["a", "a"]
    assert await made_anew(Cache(60, 9, len), ["", ""]) == ["", ""]


@pytest.mark.parametrize("leaving", [1, 2])
async def test_shared_work_stops_only_when_all_have_left(leaving):
    cache, work = Cache(60, 9, len), asyncio.get_running_loop().create_future()
    waiting = [asyncio.create_task(cache.get("key", lambda: work)) for _ in range(2)]
    await asyncio.sleep(0)
    await asyncio.sleep(0)
    for task in waiting[:leaving]:
        task.cancel()
    await asyncio.wait(waiting[:leaving])
    assert work.cancelled() == (leaving == 2)
    if leaving == 1:
        work.set_result("page")
        assert await waiting[1] == "page"
