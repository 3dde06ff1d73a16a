"""The day by which an amendment with no number finds its contract."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("documents", sa.Column("meeting_day", sa.Date))
    op.execute(
        """
        UPDATE documents SET meeting_day = (classification->>'contract_date')::date
        WHERE jsonb_array_length(classification->'parties') > 1 AND (
            kind = 'contract' OR (kind = 'amendment' AND classification->>'contract_number' IS NULL)
        )
        """
    )
    op.create_index("documents_by_day", "documents", ["tenant", "meeting_day", "kind"])
