package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"agentgate/gate"
	"agentgate/internal/approval"
	"agentgate/internal/approval/grant"
	"agentgate/internal/host"
	"agentgate/internal/ledger"
)

type allowOptions struct {
	run, list, suggest, json bool
	revoke                   string
}

func allowCommands() []command {
	return []command{{
		name:    "allow",
		args:    "[ID]",
		summary: "Remember a yes, so that Gate does not ask about the same thing again",
		details: "Grants what a question was about, in its project for 30 days, or for its run. You are shown the words first, and the grant is never wider. " +
			"ID is that of a held or parked call, or a record's number in gate audit; without it, the latest question is meant. Granting needs a terminal.",
		examples: []string{"gate allow", "gate allow --run 3fa91c07", "gate allow --suggest", "gate allow --list", "gate allow --revoke k3x7q2ma"},
		setup: func(flags *pflag.FlagSet) action {
			var o allowOptions
			flags.BoolVar(&o.run, "run", false, "grant it only for the agent run that asked")
			flags.BoolVar(&o.list, "list", false, "show the grants in force")
			flags.BoolVar(&o.suggest, "suggest", false, "propose grants for the questions that keep coming back")
			flags.BoolVar(&o.json, "json", false, "with --list or --suggest, print JSON")
			flags.StringVar(&o.revoke, "revoke", "", "end the grant with this `ID`")
			return o.do
		},
	}}
}

func (o *allowOptions) do(c *console, args []string) error {
	grants := len(args) > 0 || o.run
	asked := slices.DeleteFunc([]bool{grants, o.list, o.suggest, o.revoke != ""}, func(given bool) bool { return !given })
	switch {
	case len(args) > 1 || len(asked) > 1:
		return usageError("give one id, or one of --list, --suggest and --revoke; see gate help allow")
	case o.suggest:
		return suggestGrants(c, o.json)
	case o.revoke != "":
		return revokeGrant(c, o.revoke)
	case o.list || o.json && !grants:
		return listGrants(c, o.json)
	}
	if err := c.needPerson("gate allow"); err != nil {
		return err
	}
	call, waits, err := findQuestion(strings.Join(args, ""))
	if err != nil {
		return err
	}
	scope := gate.ForProject
	if o.run {
		scope = gate.ForRun
	}
	return offerGrant(c, call, scope, waits)
}

func offerGrant(c *console, call approval.Record, scope string, waits bool) error {
	scopes := call.Scopes()
	i := slices.IndexFunc(scopes, func(s gate.Scope) bool { return s.Name == scope })
	switch {
	case len(call.Grants) == 0:
		return errors.New("Gate asks about that call every time, so a yes to it cannot be remembered") //nolint:staticcheck // it starts with a name
	case i < 0:
		return fmt.Errorf("that call belongs to no %s", scope)
	}
	c.printf("%s in %s asked about:\n", heldLine(call.Agent), heldLine(call.Project))
	showCall(c, call.Text)
	if !c.confirm("Allow " + heldLine(scopes[i].Words) + "?") {
		c.printf("Nothing was granted.\n")
		return nil
	}
	if err := giveGrant(c, call, scopes[i]); err != nil || !waits {
		return err
	}
	return releaseCall(c, call)
}

func giveGrant(c *console, call approval.Record, scope gate.Scope) error {
	if err := call.Grant(context.Background(), personsLink(), scope.Name, approval.ByDesk); err != nil {
		return err
	}
	notePerson(c, "grant", scope.Words)
	c.printf("%s %s. gate allow --list shows your grants.\n", c.paint(green, "Granted"), heldLine(scope.Words))
	return nil
}

// findQuestion finds a held or parked call, which still waits, or else a question in the ledger.
func findQuestion(id string) (_ approval.Record, waits bool, _ error) {
	waiting, _ := approval.List()
	i := slices.IndexFunc(waiting, func(r approval.Record) bool { return strings.HasPrefix(r.ID(), strings.ToLower(id)) })
	seq, notNumber := strconv.ParseUint(id, 10, 63)
	if isWholeID := len(id) >= 8; i >= 0 && id != "" && (isWholeID || notNumber != nil) {
		return waiting[i], true, nil
	}
	reader, err := ledger.Open()
	if err != nil {
		return approval.Record{}, false, err
	}
	events, err := reader.Last(1, func(e ledger.Event) bool { return e.WasAsked() && (id == "" || e.Seq == seq) })
	// A waiting call's record is written a moment after it is kept.
	if id == "" && i >= 0 && (len(events) == 0 || events[0].Verdict == "deny" && events[0].Time.Sub(waiting[0].Held) < 5*time.Second) {
		return waiting[0], true, nil
	}
	if len(events) == 0 {
		return approval.Record{}, false, cmp.Or(err, errors.New("there is no such question; gate approve --list and gate allow --suggest show their ids"))
	}
	e := events[0]
	agent := e.Host
	if known := host.Named(e.Host); known != nil {
		agent = known.Title
	}
	return approval.Record{Agent: agent, Text: e.Subject(), Session: e.Session, Project: e.Project, Grants: e.Grants}, false, nil
}

// grantsInForce first ends those that were revoked on the dashboard.
func grantsInForce(c *console) []grant.Kept {
	ctx, link := context.Background(), personsLink()
	if said, err := link.Standing(ctx, ""); err == nil {
		_ = approval.ShareGrants(ctx, link, said.RevokedGrants...) // one that stays is listed
	}
	all, err := grant.List()
	if err != nil {
		fmt.Fprintln(c.err, "gate:", err)
	}
	return all
}

func listGrants(c *console, asJSON bool) error {
	all := grantsInForce(c)
	if asJSON {
		return c.printJSON(append([]grant.Kept{}, all...))
	}
	if len(all) == 0 {
		c.printf("There are no grants.\n")
	}
	for _, k := range all {
		scope := "until " + k.Ends().Local().Format(time.DateOnly)
		if k.Run != "" {
			scope = "for the run " + (&ledger.Event{Session: k.Run}).RunTag()
		}
		c.printf("%s  %s\n          %s\n", c.paint(bold, heldLine(k.ID)), heldLine(k.Words), c.paint(faint, heldLine("in "+k.Project+", "+scope+", given by "+k.By)))
	}
	return nil
}

func revokeGrant(c *console, id string) error {
	all, _ := grant.List()
	i := slices.IndexFunc(all, func(k grant.Kept) bool { return strings.EqualFold(k.ID, id) })
	if i < 0 {
		return fmt.Errorf("no grant has the id %q; gate allow --list shows them", id)
	}
	if err := approval.ShareGrants(context.Background(), personsLink(), all[i].ID); err != nil {
		return err
	}
	notePerson(c, "revoke", all[i].Words)
	c.printf("%s %s.\n", c.paint(green, "Revoked"), heldLine(all[i].Words))
	return nil
}
