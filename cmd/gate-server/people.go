package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/cmdline"
)

var errNobody = errors.New("there is nobody named")

func userCommand(o *options) *cobra.Command {
	user := &cobra.Command{
		Use: "user", Short: "List and remove people; link --user adds them",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return cmdline.Mistake(cmd, "user takes list or remove NAME")
		},
	}
	user.AddCommand(&cobra.Command{
		Use: "list", Short: "List the people and their roles", Args: operands(0),
		RunE: func(cmd *cobra.Command, _ []string) error { return listPeople(cmd.Context(), *o, cmd.OutOrStdout()) },
	}, &cobra.Command{
		Use: "remove NAME", Short: "End a person's devices, keys, codes and grants", Args: operands(1),
		RunE: func(cmd *cobra.Command, args []string) error { return removePerson(cmd.Context(), *o, args[0]) },
	})
	return user
}

// person returns whom --user names, or without it the first admin.
func (o options) person(ctx context.Context, db *store.Store) (store.Person, error) {
	if o.user == "" {
		return db.FirstAdmin(ctx)
	}
	return personNamed(ctx, db, o.user)
}

func personNamed(ctx context.Context, db *store.Store, name string) (store.Person, error) {
	p, err := db.PersonNamed(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("%w %q; see gate-server user list, or add them with gate-server link --user NAME", errNobody, name)
	}
	return p, err
}

// enrol is like person, but adds someone who is new, and sets the role that --role gives.
func (o options) enrol(ctx context.Context, db *store.Store) (store.Person, error) {
	p, err := o.person(ctx, db)
	switch role := store.Role(o.role); {
	case errors.Is(err, errNobody):
		return db.AddPerson(ctx, o.user, cmp.Or(role, store.Member))
	case err == nil && role != "":
		return db.ChangePerson(ctx, p.ID, "", role)
	}
	return p, err
}

func listPeople(ctx context.Context, o options, stdout io.Writer) error {
	return withStore(ctx, o, func(db *store.Store) error {
		people, err := db.People(ctx)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tROLE")
		for _, p := range people {
			fmt.Fprintf(table, "%s\t%s\n", p.Name, cmp.Or(p.Role, "removed"))
		}
		return table.Flush()
	})
}

func removePerson(ctx context.Context, o options, name string) error {
	return withStore(ctx, o, func(db *store.Store) error {
		p, err := personNamed(ctx, db, name)
		if err == nil {
			_, err = db.RemovePerson(ctx, p.ID, "")
		}
		return err
	})
}
