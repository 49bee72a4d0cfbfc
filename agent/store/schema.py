"""The tables as they stand. A change here needs a migration in migrations/versions."""

import sqlalchemy as sa

from agent.data import well_formed

REVISION = "0001"

metadata = sa.MetaData()


class Text(sa.TypeDecorator[str]):
    """PostgreSQL refuses NUL in text, and both databases refuse half emoji."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and well_formed(value).replace("\0", "")


# Values that all replicas must agree on: the owner's link, the pause switch.
flags = sa.Table(
    "flags",
    metadata,
    sa.Column("name", Text, primary_key=True),
    sa.Column("value", Text, nullable=False),
)

visitors = sa.Table(
    "visitors",
    metadata,
    sa.Column("id", Text, primary_key=True),
    sa.Column("seen", sa.Double, nullable=False),
    sa.Column("preferences", sa.JSON, nullable=False),
)

conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("id", Text, primary_key=True),
    sa.Column("visitor", Text, nullable=False),
    sa.Column("title", Text, nullable=False),
    sa.Column("assistant", Text, nullable=False),
    sa.Column("updated", sa.Double, nullable=False),
    sa.Column("memory", sa.JSON, nullable=False),
    sa.Column("summary", Text, nullable=False),
    sa.Column("summary_through", sa.Integer, nullable=False),  # a turn's id
    sa.Index("conversations_by_visitor", "visitor", "updated"),
)

# A row holds one turn's events. Editing a question marks turns as replaced and erases nothing.
turns = sa.Table(
    "turns",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column(
        "conversation", sa.ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("events", Text, nullable=False),
    sa.Column("words", Text, nullable=False),  # the question and answer, for searching
    sa.Column("replaced", sa.Boolean, nullable=False),
    sa.Index("turns_by_conversation", "conversation", "id"),
    sqlite_autoincrement=True,
)

# A turn has a row here while it runs. Other processes watch its beat, and leave it signals.
running = sa.Table(
    "running",
    metadata,
    sa.Column(
        "conversation", sa.ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("turn", sa.Integer, nullable=False),
    sa.Column("visitor", Text, nullable=False),
    sa.Column("beat", sa.Double, nullable=False),
    sa.Column("signal", Text, nullable=False),
)

sources = sa.Table(
    "sources",
    metadata,
    sa.Column(
        "conversation", sa.ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("n", sa.Integer, primary_key=True),
    sa.Column("card", Text, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("text", Text, nullable=False),
)

files = sa.Table(
    "files",
    metadata,
    sa.Column("id", Text, primary_key=True),
    sa.Column("visitor", Text, nullable=False, index=True),
    sa.Column("conversation", sa.ForeignKey("conversations.id", ondelete="CASCADE"), index=True),
    sa.Column("name", Text, nullable=False),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

# Tools' own data, a row for each record, so that a new tool needs no migration.
records = sa.Table(
    "records",
    metadata,
    sa.Column("visitor", Text, primary_key=True),
    sa.Column("kind", Text, primary_key=True),
    sa.Column("key", Text, primary_key=True),
    sa.Column("words", Text, nullable=False),
    sa.Column("value", sa.JSON, nullable=False),
    sqlite_with_rowid=False,
)

# What each write replaced, so that it can be undone.
changes = sa.Table(
    "changes",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("visitor", Text, nullable=False),
    sa.Column("change", Text, nullable=False),
    sa.Column("label", Text, nullable=False),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("undone", sa.Boolean, nullable=False),
    sa.Column("kind", Text, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("entries", Text, nullable=False),
    sa.Index("changes_by_visitor", "visitor", "change"),
    sqlite_autoincrement=True,
)

counters = sa.Table(
    "counters",
    metadata,
    sa.Column("day", Text, primary_key=True),
    sa.Column("name", Text, primary_key=True),
    sa.Column("subject", Text, primary_key=True),
    sa.Column("amount", sa.BigInteger, nullable=False),
)
