package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/cmdline"
)

func tokenCommand(o *options) *cobra.Command {
	token := &cobra.Command{
		Use: "token", Short: "Create, list and revoke the tokens that read the export",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return cmdline.Mistake(cmd, "token takes create NAME, list or revoke NAME")
		},
	}
	token.AddCommand(&cobra.Command{
		Use: "create NAME", Short: "Print a new token that can only read the export", Args: operands(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return createToken(cmd.Context(), *o, args[0], cmd.OutOrStdout())
		},
	}, &cobra.Command{
		Use: "list", Short: "List the tokens", Args: operands(0),
		RunE: func(cmd *cobra.Command, _ []string) error { return listTokens(cmd.Context(), *o, cmd.OutOrStdout()) },
	}, &cobra.Command{
		Use: "revoke NAME", Short: "End a token", Args: operands(1),
		RunE: func(cmd *cobra.Command, args []string) error { return revokeToken(cmd.Context(), *o, args[0]) },
	})
	return token
}

func createToken(ctx context.Context, o options, name string, stdout io.Writer) error {
	return withStore(ctx, o, func(db *store.Store) error {
		_, secret, err := db.AddToken(ctx, name)
		if err == nil {
			_, err = fmt.Fprintln(stdout, secret)
		}
		return err
	})
}

func listTokens(ctx context.Context, o options, stdout io.Writer) error {
	return withStore(ctx, o, func(db *store.Store) error {
		tokens, err := db.Tokens(ctx)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tTOKEN\tLAST USED")
		for _, t := range tokens {
			used := "never"
			if t.SeenAt > 0 {
				used = time.UnixMilli(t.SeenAt).Format(time.DateTime)
			}
			fmt.Fprintf(table, "%s\tgx_%s.…\t%s\n", t.Name, t.ID, used)
		}
		return table.Flush()
	})
}

func revokeToken(ctx context.Context, o options, name string) error {
	return withStore(ctx, o, func(db *store.Store) error {
		tokens, err := db.Tokens(ctx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(tokens, func(t store.Token) bool { return t.Name == name })
		if i < 0 {
			return fmt.Errorf("there is no token named %q; see gate-server token list", name)
		}
		return db.RevokeToken(ctx, tokens[i].ID)
	})
}
