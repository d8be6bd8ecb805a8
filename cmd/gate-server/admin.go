package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"agentgate/internal/server"
	"agentgate/internal/server/store"
	"agentgate/internal/sys/qr"
)

// urlSetting is where the server last said it was, so that link need not be told.
const urlSetting = "url"

// These commands go straight to the database: whoever can read the data folder is the operator.
func withStore(ctx context.Context, o options, use func(*store.Store) error) error {
	if err := o.checkData(); err != nil {
		return err
	}
	return withNewStore(ctx, o, use)
}

// withNewStore makes the database if there is none.
func withNewStore(ctx context.Context, o options, use func(*store.Store) error) error {
	db, err := store.Open(ctx, o.data, o.database)
	if err != nil {
		return err
	}
	defer db.Close()
	return use(db)
}

// checkData keeps a command that was not given the server's flags from making a second, empty database.
func (o options) checkData() error {
	if store.Exists(o.data, o.database) {
		return nil
	}
	return fmt.Errorf("no server keeps its data in %s; give this command the --data and --database that the server has, "+
		"and run it as the server's user, or start gate-server first", o.data)
}

func link(ctx context.Context, o options, stdout io.Writer) error {
	return withStore(ctx, o, func(db *store.Store) error {
		base := "http://" + o.address()
		if o.url != nil {
			base = o.url.String()
		} else if err := db.Setting(ctx, urlSetting, &base); err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		person, err := o.enrol(ctx, db)
		if err != nil {
			return err
		}
		return printLink(ctx, db, person, base, o.qr, stdout)
	})
}

func printLink(ctx context.Context, db *store.Store, person store.Person, base string, withCode bool, stdout io.Writer) error {
	token, err := db.Invite(ctx, person.ID)
	if err != nil {
		return err
	}
	link := server.SignInLink(base, token)
	fmt.Fprintln(stdout, link)
	if withCode && qr.IsLocal(link) {
		fmt.Fprintln(stdout, "\nThere is no QR code, since a phone cannot open that address. gate setup gives the server one that it can.")
	} else if withCode {
		fmt.Fprint(stdout, "\n"+qr.Draw(link, stdout))
	}
	return nil
}

func createKey(ctx context.Context, o options, name string, stdout io.Writer) error {
	open := withStore
	if o.placeGiven { // a script may make its keys before it first starts the server
		open = withNewStore
	}
	return open(ctx, o, func(db *store.Store) error {
		owner, err := o.person(ctx, db)
		if err != nil {
			return err
		}
		_, key, err := db.AddMachine(ctx, owner.ID, name)
		if err == nil {
			_, err = fmt.Fprintln(stdout, key)
		}
		return err
	})
}

func listKeys(ctx context.Context, o options, stdout io.Writer) error {
	return withStore(ctx, o, func(db *store.Store) error {
		machines, err := db.Machines(ctx, store.Everyone)
		if err != nil {
			return err
		}
		people, err := db.People(ctx)
		if err != nil {
			return err
		}
		inTeam := func(cell string) string {
			if len(people) == 1 {
				return ""
			}
			return "\t" + cell
		}
		table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tKEY\tLAST SEEN"+inTeam("USER"))
		for _, m := range machines {
			seen := "never"
			if m.SeenAt > 0 {
				seen = time.UnixMilli(m.SeenAt).Format(time.DateTime)
			}
			fmt.Fprintf(table, "%s\tpk_%s.…\t%s\n", m.Name, m.ID, seen+inTeam(m.Person))
		}
		return table.Flush()
	})
}

func revokeKey(ctx context.Context, o options, name string) error {
	return withStore(ctx, o, func(db *store.Store) error {
		machines, err := db.Machines(ctx, store.Everyone)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(machines, func(m store.Machine) bool { return m.Name == name })
		if i < 0 {
			return fmt.Errorf("there is no machine named %q; see gate-server key list", name)
		}
		_, err = db.RevokeMachine(ctx, machines[i].ID, "")
		return err
	})
}
