"""Looking after a workspace: imports, backups, the bin, the audit trail and its clinicians."""
