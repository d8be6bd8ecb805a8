package main

import (
	"errors"

	"github.com/spf13/cobra"

	"agentgate/internal/server/store"
	"agentgate/redact"
)

var errNotSQLite = errors.New("backup and restore are for SQLite; for PostgreSQL use pg_dump and pg_restore, and keep a copy of the key file in --data")

func backupCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "backup FILE", Short: "Copy the database and its key to a new file, even while the server runs", Args: operands(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.database != "" {
				return errNotSQLite
			}
			if err := o.checkData(); err != nil {
				return err
			}
			if err := store.Backup(cmd.Context(), o.data, args[0]); err != nil {
				return err
			}
			cmd.Printf("Wrote %s. It holds the key, so keep it as private as the data folder.\n", redact.Visible(args[0]))
			return nil
		},
	}
}

func restoreCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "restore FILE", Short: "Unpack a backup into an empty data folder", Args: operands(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.database != "" {
				return errNotSQLite
			}
			if err := store.Restore(cmd.Context(), args[0], o.data); err != nil {
				return err
			}
			cmd.Printf("Restored into %s. Keys, devices and kill switches are as they were at the backup: revoke again whatever you have revoked since.\n",
				redact.Visible(o.data))
			return nil
		},
	}
}
