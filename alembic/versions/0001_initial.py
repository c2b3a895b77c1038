"""Initial"""

from pathlib import Path

from alembic import context, op

revision = "0001"
down_revision = None


def upgrade() -> None:
    # op.execute would take the SQL's colons and percent signs for parameters.
    sql = Path(__file__).with_suffix(".sql").read_text("utf-8")
    if context.is_offline_mode():
        op.get_context().impl.static_output(sql)
    else:
        op.get_bind().exec_driver_sql(sql, execution_options={"no_parameters": True})


def downgrade() -> None:
    raise SystemExit("Anchor's revisions only roll forward. Restore a backup to go back.")
