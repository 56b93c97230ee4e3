"""The console's tables. Those that belong to a conversation are erased with it."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
)

from service.store.schema import metadata

# Each is a column of `digests`: whether a conversation showed that kind of error.
ERRORS = {
    "misunderstanding": "A message was not understood",
    "repetition": "The same reply twice in a row",
    "stuck": "The bot was stuck",
    "refusal": "The guard refused a purchase",
    "override": "The policy's choice was set aside",
    "unknown_outcome": "Unknown purchase outcome",
    "wrong_booking": "Booked, but not the goal",
}


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _part_of(target: str, name: str, **options: Any) -> Column[str]:
    return Column(name, String(64), ForeignKey(target, ondelete="CASCADE"), nullable=False, **options)


def _conversation(**options: Any) -> Column[str]:
    return _part_of("conversations.id", "conversation_id", **options)


operators = Table(
    "operators",
    metadata,
    Column("name", String(64), primary_key=True),
    _required("password_hash", Text),
    _required("disabled", Boolean, default=False),
    _required("created_at", Double),
)

operator_sessions = Table(
    "operator_sessions",
    metadata,
    Column("token_hash", String(64), primary_key=True),
    _part_of("operators.name", "operator"),
    _required("csrf", Text),
    _required("expires_at", Double),
    _required("seen_at", Double, default=0),  # when it last had a socket open
)

setup_links = Table("setup_links", metadata, Column("token_hash", String(64), primary_key=True))

login_attempts = Table(
    "login_attempts",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("name", Text),
    _required("address", Text),
    _required("at", Double),
)

models = Table(
    "models",
    metadata,
    Column("number", Integer, primary_key=True),
    _required("assistant", Text),
    _required("note", Text),
    _required("created_by", Text),
    _required("created_at", Double),
    _required("archive", LargeBinary),  # the model's folder, zipped
    sqlite_autoincrement=True,
)

# The live model is that of the last release that was not rolled back.
releases = Table(
    "releases",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("assistant", Text),
    _required("model", Text),
    _required("promoted_by", Text),
    _required("promoted_at", Double),
    Column("rolled_back_by", Text),
    Column("rolled_back_at", Double),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("kind", String(16)),
    _required("options", JSON),
    _required("started_by", Text),
    _required("started_at", Double),
    Column("running", Boolean, unique=True),  # true or null, so that only one job runs at a time
    _required("updated_at", Double),
    _required("progress", Text, default=""),
    _required("share", Double, default=0),
    _required("error", Text, default=""),
    Column("result", JSON(none_as_null=True)),
)

teachings = Table(
    "teachings",
    metadata,
    _conversation(primary_key=True),
    _required("trainer", Text),
    _required("mode", String(16)),
    _required("templated", Boolean),
    _required("reviews_actions", Boolean),
    _required("origin", String(64), default="", index=True),  # the conversation that it branched from
    _required("origin_seq", Integer, default=0),
    _required("finished", Boolean, default=False),
)

lessons = Table(
    "lessons",
    metadata,
    _conversation(primary_key=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),  # of the event that it is about
    _required("assistant", Text),
    _required("kind", String(16)),
    _required("kept", Boolean),  # whether training will use it
    _required("lesson", LargeBinary),
    Index("lessons_by_kind", "assistant", "kind", "kept"),
)

# A row for each message that backs a suggestion.
suggestions = Table(
    "suggestions",
    metadata,
    Column("id", String(32), primary_key=True),
    _conversation(primary_key=True, index=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),  # of its hearing
    _required("kind", Text),
    _required("means", Text),
    _required("said", Text),
    _required("verdict", Text, default=""),
    _required("decided_by", Text, default=""),
    _required("lesson", JSON),  # the words to teach, with their labels
)

# What a job found at one step. It quotes the conversation, so it cannot go in the job's result.
findings = Table(
    "findings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("job", Integer, ForeignKey("jobs.id"), nullable=False, index=True),
    _conversation(index=True),
    _required("seq", Integer),
    _required("note", JSON),
)

turn_ratings = Table(
    "turn_ratings",
    metadata,
    _conversation(primary_key=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),  # of the decision
    _required("rating", Integer),
)

studies = Table(
    "studies",
    metadata,
    Column("code", String(64), primary_key=True),
    _required("name", Text),
    _required("source", String(16)),
    _required("places", Integer),
    _required("taken", Integer, default=0),
    _required("closed", Boolean, default=False),
    _required("created_at", Double),
)

participations = Table(
    "participations",
    metadata,
    _conversation(primary_key=True),
    _part_of("studies.code", "study", index=True),
)

# Conversations that were erased on request, so that an import does not bring them back.
erasures = Table("erasures", metadata, Column("conversation", String(64), primary_key=True))

# The next two are worked out from the log, so that no page has to read many conversations' events.
digests = Table(
    "digests",
    metadata,
    _conversation(primary_key=True),
    _required("day", String(10)),
    _required("source", String(16)),
    _required("model", Text),
    _required("updated_at", Double),  # the conversation's, when this was worked out
    _required("stage", Text),
    _required("turns", Integer),
    _required("booked", Integer),
    Column("achieved", Integer),
    _required("handed_off", Integer),
    _required("helped", Integer),
    _required("not_understood", Integer),
    Column("latency", Double),  # the mean, in seconds, of the turns that the bot answered
    Column("rating", Integer),
    *(_required(name, Integer) for name in ERRORS),
    _required("linked", Integer, server_default="0"),
)
# With every figure in it, grouping reads this index in order and never the table.
Index("digests_by_group", *digests.c[1:])

excerpts = Table(
    "excerpts",
    metadata,
    _conversation(primary_key=True),
    _required("last_line", Text),
    _required("words", Text),  # what a search looks through, case-folded
)
