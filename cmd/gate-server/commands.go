package main

import (
	"strings"

	"github.com/spf13/cobra"

	"agentgate/internal/sys/cmdline"
	"agentgate/internal/sys/version"
)

func rootCommand() *cobra.Command {
	o := new(options)
	var showVersion bool
	root := &cobra.Command{
		Use:     "gate-server",
		Short:   "gate-server takes agents' questions to your phone",
		Long:    "With no command, it serves the API and the web app.",
		Example: cmdline.Examples("gate-server --url https://gate.example.com", "gate-server link --qr", "gate-server key create NAME"),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return cmdline.Mistake(cmd, "unknown command %q", strings.Join(args, " "))
			}
			return nil
		},
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			o.placeGiven = cmd.Flags().Changed("data") || cmd.Flags().Changed("database")
			if cmd.Flags().Changed("user") && o.user == "" { // an unset variable must not mean the first admin
				return cmdline.Mistake(cmd, "--user needs a name")
			}
			if err := o.check(); err != nil {
				return cmdline.Mistake(cmd, "%v", err)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if showVersion {
				cmd.Println("gate-server", version.String())
				return nil
			}
			return serve(cmd.Context(), *o, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	o.declare(root.PersistentFlags())
	root.Flags().BoolVar(&showVersion, "version", false, "print the version")
	root.AddCommand(linkCommand(o), keyCommand(o), userCommand(o), tokenCommand(o), backupCommand(o), restoreCommand(o))
	cmdline.Prepare(root)
	return root
}

func linkCommand(o *options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "link", Short: "Print a sign-in link that works once, within 10 minutes", Args: operands(0),
		RunE: func(cmd *cobra.Command, _ []string) error { return link(cmd.Context(), *o, cmd.OutOrStdout()) },
	}
	cmd.Flags().BoolVar(&o.qr, "qr", false, "print it as a QR code too")
	cmd.Flags().StringVar(&o.user, "user", "", "sign in the person with this `NAME`, who is added if new (default the first admin)")
	cmd.Flags().StringVar(&o.role, "role", "", "give them this `ROLE`: admin, approver or member (default member, if they are new)")
	return cmd
}

func keyCommand(o *options) *cobra.Command {
	key := &cobra.Command{
		Use: "key", Short: "Create, list and revoke machines' keys",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return cmdline.Mistake(cmd, "key takes create NAME, list or revoke NAME")
		},
	}
	create := &cobra.Command{
		Use: "create NAME", Short: "Print a new key for a machine", Args: operands(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return createKey(cmd.Context(), *o, args[0], cmd.OutOrStdout())
		},
	}
	create.Flags().StringVar(&o.user, "user", "", "the `NAME` of the machine's owner (default the first admin)")
	key.AddCommand(create, &cobra.Command{
		Use: "list", Short: "List the machines", Args: operands(0),
		RunE: func(cmd *cobra.Command, _ []string) error { return listKeys(cmd.Context(), *o, cmd.OutOrStdout()) },
	}, &cobra.Command{
		Use: "revoke NAME", Short: "End a machine's key", Args: operands(1),
		RunE: func(cmd *cobra.Command, args []string) error { return revokeKey(cmd.Context(), *o, args[0]) },
	})
	return key
}

// operands is cobra.ExactArgs with a usage error that shows the right form.
func operands(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != count {
			return cmdline.Mistake(cmd, "the form is %s %s", cmd.Parent().CommandPath(), cmd.Use)
		}
		return nil
	}
}
