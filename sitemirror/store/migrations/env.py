"""Alembic runs this on the connection that `Database.migrate` hands it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="site_version")
with context.begin_transaction():
    context.run_migrations()
