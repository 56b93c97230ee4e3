"""The tables. Times are seconds since the epoch. Erasing a conversation cascades to all that is its."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    text,
)

from service.store.payloads import Payload

metadata = MetaData()
_IS_MESSAGE = text("message_id IS NOT NULL")


def _conversation(primary_key: bool = True) -> Column[str]:
    target = ForeignKey("conversations.id", ondelete="CASCADE")
    return Column("conversation_id", String(64), target, primary_key=primary_key, nullable=False)


conversations = Table(
    "conversations",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("key_hash", String(64), unique=True),  # of its token, or of its id on a Rasa channel
    Column("source", String(16), nullable=False),
    Column("channel", String(16), nullable=False, default="chat"),
    Column("assistant", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("last_seq", Integer, nullable=False, default=0),
    Column("messages", Integer, nullable=False, default=0),  # from the customer
    Column("last_message_seq", Integer, nullable=False, default=0),
    Column("replies_seen", Integer, nullable=False, default=0),  # by a message stored now
    Column("operator_spoke_last", Boolean, nullable=False, default=False),
    Column("stage", Text, nullable=False, default=""),
    Column("wishes", JSON, nullable=False, default=dict),
    Column("needs_help", Text, nullable=False, default=""),
    Column("holder", Text, nullable=False, default=""),
    Column("held_until", Double),
    Column("helped", Boolean, nullable=False, default=False),
    Column("goal", JSON(none_as_null=True)),
    Column("achieved", Boolean),
    Column("booked", Boolean, nullable=False, default=False),
    Column("rating", Integer),
    Index("conversations_by_update", "updated_at"),
    Index("conversations_by_creation", "created_at"),
    Index("conversations_by_source", "source", "updated_at"),
    Index("conversations_by_model", "model", "updated_at"),
    Index("conversations_by_need", "needs_help", "updated_at"),
    Index("conversations_by_hold", "held_until"),
)

events = Table(
    "events",
    metadata,
    _conversation(),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("type", String(16), nullable=False),
    Column("at", Double, nullable=False),
    Column("message_id", Text),  # on `user` events, so that a resent message is stored once
    Column("payload", Payload, nullable=False),
    Column("before", LargeBinary),  # on `heard` and `decision` events: a Snapshot, as a delta from the last
    Index(
        "events_by_message",
        "conversation_id",
        "message_id",
        unique=True,
        sqlite_where=_IS_MESSAGE,
        postgresql_where=_IS_MESSAGE,
    ),
)

# Work that is still to do. A row leaves in the transaction that ends its turn.
turns = Table(
    "turns",
    metadata,
    Column("id", Integer, primary_key=True),
    _conversation(primary_key=False),
    Column("seq", Integer, nullable=False),
    Column("at", Double, nullable=False),
    Column("message_id", Text),
    Column("text", Text, nullable=False, default=""),
    Column("replies_seen", Integer, nullable=False, default=0),
    Index("turns_by_conversation", "conversation_id", "seq"),
    sqlite_autoincrement=True,
)

# Who may advance a conversation, and the state to advance it from.
leases = Table(
    "leases",
    metadata,
    _conversation(),
    Column("owner", Text),
    Column("epoch", Integer, nullable=False, default=0),
    Column("expires_at", Double, nullable=False, default=0),
    Column("snapshot", LargeBinary),  # a delta from the last event's `before`
    Column("primer", String(32), ForeignKey("primers.id")),
)

primers = Table(
    "primers",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("text", LargeBinary, nullable=False),  # zlib
    Column("made_at", Double, nullable=False),
)

purchases = Table(
    "purchases",
    metadata,
    _conversation(),
    Column("key", Text, primary_key=True),
    Column("outcome", String(16), nullable=False),
    Column("consent_seq", Integer, nullable=False),
    Column("summary", JSON, nullable=False),
    Column("checkout", JSON, nullable=False, default=dict),
    Column("code", Text, nullable=False, default=""),
    Column("updated_at", Double, nullable=False),
)

frames = Table(
    "frames",
    metadata,
    _conversation(),
    Column("seq", Integer, primary_key=True, autoincrement=False),  # of its `page` event
    Column("scenes", LargeBinary, nullable=False),  # a delta; a worker draws them when someone looks
)

# Personal details. Everything else of a conversation holds only their placeholders.
details = Table("details", metadata, _conversation(), Column("history", JSON, nullable=False))

# Orders whose customers are to hear of it, should staff move, remove or cancel them.
watched_orders = Table(
    "watched_orders",
    metadata,
    _conversation(),
    Column("code", Text, primary_key=True),
    Column("url", Text, nullable=False),  # as the workers reach it
    Column("told", JSON, nullable=False),  # its state and showing, as the customer last heard them
    Column("checked_at", Double, nullable=False, index=True),
)

# One row, which readiness writes to.
write_checks = Table(
    "write_checks",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("filler", LargeBinary, nullable=False),
)

secrets = Table(
    "secrets",
    metadata,
    Column("name", String(64), primary_key=True),
    Column("value", Text, nullable=False),
)

site_profiles = Table(
    "site_profiles",
    metadata,
    Column("site", Text, primary_key=True),  # its address
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("previous", Integer, nullable=False),
    Column("profile", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)
