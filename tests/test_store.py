"""The store, on SQLite and on a real PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pydantic import BaseModel

from agent.caps import CapReached, Caps
from agent.context import Change
from agent.errors import Problem
from agent.events import Done, Question, TextDelta, ToolFinished, ToolStarted, only
from agent.evidence.sources import Source
from agent.files import File
from agent.settings import Settings
from agent.store import Store, schema
from agent.store.conversations import Conversation, NotFound
from agent.store.turns import Busy, Snapshot
from agent.visitor import OWNER, Preferences, Visitor


class Note(BaseModel):
    text: str
    stars: float | None = None

    def search_text(self):
        return self.text


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def store(request, monkeypatch):
    if request.param == "postgres":
        url = request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("DOGEARED_DATABASE_URL", url)
    store = Store(Settings())
    yield store
    store.close()


def begin(store, visitor, key, text="Hello", **options):
    about = Conversation(id=key, title=text[:5], assistant="assistant", updated=0)
    question = Question(text=text, assistant="assistant")
    options = {"replacing": None, "most_running": None} | options
    return store.turns.begin(visitor, about, question, **options), question


def converse(store, visitor, key, text="Hello", sources=(), **options):
    turn, question = begin(store, visitor, key, text, **options)
    log = [question, Done(conversation=key, answer="")]
    store.turns.save([Snapshot(key, turn, log, list(sources), {"seen": [text]})])
    return turn


def notes(store, visitor="ann", change=None):
    return store.records(visitor, "notes", Note, change or Change())


def test_the_migrations_give_the_schema(store):
    with store.database.read() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []


def test_data_from_a_newer_release_is_refused(store):
    with store.database.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Problem, match="newer Dogeared"):
        Store(Settings())


def test_a_conversation_is_its_visitors_alone(store):
    converse(store, "ann", "c1", "The word is Ünïcorn 100%")
    assert [found.id for found in store.conversations.search("ann", "üNÏCORN 0%")] == ["c1"]
    assert store.conversations.search("ann", "w_rd") == store.conversations.search("bob") == []
    for act in (store.conversations.get, store.conversations.delete):
        with pytest.raises(NotFound):
            act("bob", "c1")
    with pytest.raises(NotFound):
        store.conversations.rename("bob", "c1", "Mine")


def test_any_text_can_be_stored(store):
    odd = "\0 NUL, 😀 and 'quotes'"
    source = Source(n=1, url="u", title=odd, status="read", text=odd)
    converse(store, "ann", "c1", odd, [source])
    notes(store).write({"a": Note(text=odd)})
    assert store.turns.load("c1")[0].log[0].text == odd
    assert store.conversations.source_cards("c1") == [source.card()]
    assert "😀" in store.conversations.source_text("c1", 1)
    assert "😀" in notes(store).find(highest="stars")["a"].text


def test_an_edit_hides_later_turns(store):
    ids = [converse(store, "ann", "c1", text) for text in ("one", "two", "three")]
    converse(store, "ann", "c1", "zwei", replacing=ids[1])
    assert [turn.log[0].text for turn in store.turns.load("c1")] == ["one", "zwei"]
    assert store.conversations.search("ann", "three") == []


def test_running_turns_are_limited(store):
    begin(store, "ann", "c1")
    with pytest.raises(Busy):
        begin(store, "ann", "c1")
    with pytest.raises(Problem, match="You already have"):
        begin(store, "ann", "c2", most_running=(1, 9))
    with pytest.raises(Problem, match="Too many people"):
        begin(store, "bob", "c3", most_running=(1, 1))


def test_a_silent_turn_is_closed_with_what_it_had(store):
    turn, question = begin(store, "ann", "c1")
    log = [question, ToolStarted(id="t", name="slow", arguments="{}"), TextDelta(text="Half")]
    store.turns.signal("c1", "stop")
    assert store.turns.save([Snapshot("c1", turn, log, [], None)]) == {turn: ",stop"}
    assert not store.turns.close_if_silent("c1")
    assert store.turns.close_if_silent("c1", seconds=0)
    [stored] = store.turns.load("c1")
    assert stored.done.answer == "Half" and stored.done.error and only(ToolFinished, stored.log)
    # If its process was only slow, it learns that the turn is no longer its own.
    assert store.turns.save([Snapshot("c1", turn, log, [], None)]) == {}


def test_records_are_found_and_changes_undone(store):
    first, second = Change(), Change()
    notes(store, change=first).write({"a": Note(text="Red fox"), "b": Note(text="Red", stars=4)})
    notes(store, change=second).write({"a": None, "c": Note(text="red", stars=5)}, "the swap")
    assert list(notes(store).find(["RED"], highest="stars")) == ["c", "b"]
    assert notes(store, "bob").count() == 0
    with pytest.raises(Problem, match="nothing to undo"):
        store.changes.undo("bob", second.id)
    with pytest.raises(Problem, match="changed again since"):
        store.changes.undo("ann", first.id)
    assert store.changes.undo("ann", None) == "Undid the swap."
    assert list(notes(store).find()) == ["a", "b"]
    assert store.changes.standing("ann", [first.id, second.id]) == {first.id}


def test_a_cap_holds_when_two_replicas_spend_at_once(store, monkeypatch):
    monkeypatch.setenv("DOGEARED_TURNS_PER_DAY", "15")
    other = Store(Settings())
    replicas = [Caps(Settings(), store), Caps(Settings(), other)]

    def spend(number):
        try:
            replicas[number % 2].spend(Visitor(f"visitor {number}"), "turns")
        except CapReached:
            return 0
        return 1

    with ThreadPoolExecutor(10) as pool:
        assert sum(pool.map(spend, range(60))) == 15
    other.close()


def test_idle_visitors_expire_but_never_the_owner(store):
    for visitor in ("idle", "back", OWNER):
        store.visitors.set_preferences(visitor, Preferences(instructions="Be brief"))
        converse(store, visitor, visitor)
        store.files.add(visitor, visitor, File("a.txt", b"12345"))
        notes(store, visitor).write({"a": Note(text="Mine")})
    with store.database.write() as connection:
        connection.execute(schema.visitors.update().values(seen=0))
    store.visitors.touch("back")
    store.visitors.sweep(idle_days=30)
    for visitor, kept in (("idle", 0), ("back", 1), (OWNER, 1)):
        assert len(store.conversations.search(visitor)) == len(store.turns.load(visitor)) == kept
        assert len(store.files.ids(visitor)) == notes(store, visitor).count() == kept
    mine, everyone = store.visitors.stored_bytes("back")
    assert mine == everyone > 5
