"""The tables as they stand. A change here needs a migration in migrations/versions."""

import sqlalchemy as sa

REVISION = "0001"

metadata = sa.MetaData()

# Values that all replicas must agree on: the owner's link, the pause switch.
flags = sa.Table(
    "flags",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)

visitors = sa.Table(
    "visitors",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("seen", sa.Double, nullable=False),
    sa.Column("preferences", sa.JSON, nullable=False),
)

conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("visitor", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("assistant", sa.Text, nullable=False),
    sa.Column("updated", sa.Double, nullable=False),
    sa.Column("memory", sa.JSON, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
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
    sa.Column("events", sa.Text, nullable=False),
    sa.Column("words", sa.Text, nullable=False),  # the question and answer, for searching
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
    sa.Column("visitor", sa.Text, nullable=False),
    sa.Column("beat", sa.Double, nullable=False),
    sa.Column("signal", sa.Text, nullable=False),
)

sources = sa.Table(
    "sources",
    metadata,
    sa.Column(
        "conversation", sa.ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("n", sa.Integer, primary_key=True),
    sa.Column("card", sa.Text, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
)

files = sa.Table(
    "files",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("visitor", sa.Text, nullable=False, index=True),
    sa.Column("conversation", sa.ForeignKey("conversations.id", ondelete="CASCADE"), index=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

# Tools' own data, a row for each record, so that a new tool needs no migration.
records = sa.Table(
    "records",
    metadata,
    sa.Column("visitor", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("words", sa.Text, nullable=False),
    sa.Column("value", sa.JSON, nullable=False),
    sqlite_with_rowid=False,
)

# What each write replaced, so that it can be undone.
changes = sa.Table(
    "changes",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("visitor", sa.Text, nullable=False),
    sa.Column("change", sa.Text, nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("undone", sa.Boolean, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("entries", sa.Text, nullable=False),
    sa.Index("changes_by_visitor", "visitor", "change"),
    sqlite_autoincrement=True,
)

counters = sa.Table(
    "counters",
    metadata,
    sa.Column("day", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("subject", sa.Text, primary_key=True),
    sa.Column("amount", sa.BigInteger, nullable=False),
)
