"""Migrates the schema and makes the services' roles, with an administrator's connection."""

from dataclasses import dataclass
from pathlib import Path

import structlog
from psycopg import sql
from sqlalchemy import Connection, make_url

from specledger_common.database import open_engine

# The newest migration, so that a database which has it is left alone without loading Alembic.
HEAD = "0003"
_PROVISIONING_LOCK = 0x5BEC

# History and facts can only grow.
_PROJECTOR_GRANTS = """
    GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {role};
    REVOKE UPDATE, DELETE ON spec_events, facts FROM {role};
    REVOKE INSERT, UPDATE, DELETE ON alembic_version FROM {role}
"""
_GATEWAY_GRANTS = "GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}"

log = structlog.get_logger()


class NewerDatabase(ValueError):
    """The database was migrated by a later release."""


@dataclass(frozen=True)
class DatabaseUrls:
    projector: str
    gateway: str


def provision_database(
    admin_url: str, *, projector_password: str, gateway_password: str
) -> DatabaseUrls:
    """Safe to repeat. Roles are shared by a whole server, so they bear the database's name."""
    engine = open_engine(admin_url)
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_PROVISIONING_LOCK})")
            migrate(connection)
            if not _may_make_roles(connection):
                log.warning("roles_not_made", why="The database user lacks CREATEROLE.")
                read_only = {"options": "-c default_transaction_read_only=on"}
                gateway = make_url(admin_url).update_query_dict(read_only)
                return DatabaseUrls(admin_url, gateway.render_as_string(hide_password=False))
            return DatabaseUrls(
                _role(connection, "projector", projector_password, _PROJECTOR_GRANTS),
                _role(connection, "gateway", gateway_password, _GATEWAY_GRANTS),
            )
    finally:
        engine.dispose()


def revision_of(connection: Connection) -> str | None:
    if connection.exec_driver_sql("SELECT to_regclass('alembic_version')").scalar() is None:
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def migrate(connection: Connection, revision: str = HEAD) -> None:
    present = revision_of(connection)
    if present == revision:
        return
    if max(present or "", revision) > HEAD:
        raise NewerDatabase("This data is from a later release of specledger: upgrade to open it.")
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(config, revision)


def _may_make_roles(connection: Connection) -> bool:
    query = "SELECT rolsuper OR rolcreaterole FROM pg_roles WHERE rolname = current_user"
    return bool(connection.exec_driver_sql(query).scalar())


def _role(connection: Connection, service: str, password: str, grants: str) -> str:
    database: str = connection.exec_driver_sql("SELECT current_database()").scalar_one()
    name = f"{database[:50]}_{service}"
    exists = connection.exec_driver_sql(
        "SELECT 1 FROM pg_roles WHERE rolname = %s", (name,)
    ).first()
    statements = sql.SQL(
        "{verb} ROLE {role} LOGIN PASSWORD {password};"
        "GRANT CONNECT ON DATABASE {database} TO {role};"
        "GRANT USAGE ON SCHEMA public TO {role};" + grants
    ).format(
        verb=sql.SQL("ALTER" if exists else "CREATE"),
        role=sql.Identifier(name),
        password=sql.Literal(password),
        database=sql.Identifier(database),
    )
    connection.exec_driver_sql(statements.as_string(), execution_options={"no_parameters": True})
    url = connection.engine.url.set(drivername="postgresql", username=name, password=password)
    return url.set(database=database).render_as_string(hide_password=False)
