import pytest


def of_kind(result, kind):
    return [view for view in result.views if view.kind == kind]


def form(forms, label):
    return next(form for form in forms if form.label.startswith(label))


@pytest.fixture
def press(dogeared):
    async def run(form, **typed):
        assert set(typed) <= set(form.fields)
        return await dogeared.tool(form.tool, **form.arguments | typed)

    return run


async def test_every_form_fits_its_tool(dogeared):
    await dogeared.tool("add_book", title="Emma")
    panel = await dogeared.tool("show_shelf")
    forms = of_kind(panel, "form") + of_kind(panel, "card")[0].actions
    assert len(forms) == 8
    for each in forms:
        parameters = dogeared.runtime.toolbox.tools[each.tool].parameters["properties"]
        assert {*each.fields, *each.arguments} <= set(parameters)


async def test_search_paging_and_the_chart(either_database, dogeared, imported, press):
    rows = "".join(f"Tale {n:02},{2021 + n % 2 * 2}-05-01\n" for n in range(25))
    await imported(f"Title,Date Read\n{rows}Zuleika Dobson,\n")
    panel = await dogeared.tool("show_shelf")
    assert of_kind(panel, "chart")[0].bars == {"2021": 13, "2022": 0, "2023": 12}

    found = await press(form(of_kind(panel, "form"), "Search"), search="tale", status="read")
    turn = form(of_kind(found, "form"), "Next page")
    [last] = of_kind(await press(turn), "card")
    assert last.title == "Tale 24"
    await press(form(last.actions, "Remove"))
    assert (await press(turn)).data == {"total": 24, "page": 1, "pages": 1}


async def test_editing_sets_and_clears_fields(dogeared, press, listed):
    async def edit(**typed):
        [card] = of_kind(await dogeared.tool("show_shelf"), "card")
        return await press(form(card.actions, "Edit"), **typed)

    await dogeared.tool(
        "add_book", title="Emm", author="Plato & Aristotle", status="read", rating=3
    )
    result = await edit(title="Emma", rating="", status="", isbn="0141439580", notes="a secret")
    assert "secret" not in result.text
    for bad in ({"isbn": "12"}, {"date_read": "3/4/2025"}, {"rating": "9"}, {"title": ""}):
        assert not (await edit(**bad)).ok
    assert await listed("title", "author", "status", "rating", "isbn") == [
        ("Emma", "Plato, Aristotle", None, None, "9780141439587")
    ]
    await dogeared.tool("undo_change")
    assert await listed("title", "rating") == [("Emm", 3)]


async def test_an_edit_never_overwrites_another_book(dogeared, press, listed):
    for title in ("Emma", "Kim"):
        await dogeared.tool("add_book", title=title)
    card = of_kind(await dogeared.tool("show_shelf"), "card")[0]
    assert "already on the shelf" in (await press(card.actions[0], title="kim")).text
    assert await listed("title") == ["Emma", "Kim"]


async def test_covers_are_found_on_request(dogeared, open_library, press):
    for title in ("Dune", "Unheard Of"):
        await dogeared.tool("add_book", title=title)
    forms = of_kind(await dogeared.tool("show_shelf"), "form")
    assert not open_library.requests
    assert (await press(form(forms, "Find covers"))).text == "Found covers for 1 of 2 books."
    panel = await dogeared.tool("show_shelf")
    assert [bool(card.image) for card in of_kind(panel, "card")] == [True, False]
    assert "Find covers" not in [each.label for each in of_kind(panel, "form")]
