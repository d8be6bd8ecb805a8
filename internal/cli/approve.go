package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"agentgate/gate"
	"agentgate/internal/approval"
	"agentgate/redact"
)

func approveCommands() []command {
	return []command{{
		name:    "approve",
		args:    "[ID]",
		summary: "See the held and parked calls, and release one",
		details: "Gate keeps a risky call that nobody answered if you are away, or if its host cannot be relied on to ask. " +
			"A release covers that exact call in that folder, once, and is void if its scripts, its target or the commits that it would push change. " +
			"You can also say yes for the run or the project. Releasing needs a terminal.",
		examples: []string{"gate approve", "gate approve 3fa91c07", "gate approve --list --json", "gate approve --dismiss 3fa91c07"},
		setup: func(flags *pflag.FlagSet) action {
			list := flags.Bool("list", false, "only show the held calls")
			asJSON := flags.Bool("json", false, "show them as JSON")
			dismiss := flags.Bool("dismiss", false, "take the call, or all of them, off the list without releasing")
			return func(c *console, args []string) error {
				calls, err := heldCalls(c, args)
				switch {
				case err != nil:
					return err
				case *asJSON:
					return printHeldJSON(c, calls)
				case len(calls) == 0:
					c.printf("No calls are held.\n")
					return nil
				case *dismiss:
					return dismissHeld(c, calls)
				}
				for i, call := range calls {
					showHeld(c, i+1, call)
				}
				if *list {
					return nil
				}
				return releaseHeld(c, calls)
			}
		},
	}}
}

// heldCalls returns the held calls, or those whose id starts as the argument does.
func heldCalls(c *console, args []string) ([]approval.Record, error) {
	if len(args) > 1 {
		return nil, usageError("approve takes one id; see gate help approve")
	}
	calls, err := approval.List()
	if err != nil && len(calls) == 0 {
		return nil, err
	} else if err != nil {
		fmt.Fprintln(c.err, "gate:", err)
	}
	if len(args) == 0 {
		return calls, nil
	}
	calls = slices.DeleteFunc(calls, func(call approval.Record) bool { return !strings.HasPrefix(call.ID(), strings.ToLower(args[0])) })
	if len(calls) == 0 {
		return nil, fmt.Errorf("no held call has the id %q; gate approve --list shows them", args[0])
	}
	return calls, nil
}

func showHeld(c *console, number int, call approval.Record) {
	c.printf("%s %s in %s, %s ago (%s)\n", c.paint(bold, strconv.Itoa(number)+"."), heldLine(call.Agent), heldLine(call.Dir),
		time.Since(call.Held).Round(time.Second), call.ShortID())
	showCall(c, call.Text)
	for _, stake := range call.Stakes {
		c.printf("   %s\n", c.paint(yellow, heldLine(stake)))
	}
	for _, script := range call.Scripts {
		c.printf("   runs %s\n", heldLine(script.Path))
	}
	if call.Undo != "" {
		c.printf("   %s\n", heldLine(call.Undo))
	}
	if call.NeedsOther {
		c.printf("   It needs a yes from someone other than this machine's owner, so it cannot be released here.\n")
	}
	for _, scope := range call.Scopes() {
		c.printf("   %s\n", c.paint(faint, scope.Name[:1]+": also allow "+heldLine(scope.Words)))
	}
	c.printf("\n")
}

func showCall(c *console, text string) {
	// The bar keeps a line of the call from passing for one of Gate's.
	for line := range strings.SplitSeq(text, "\n") {
		c.printf("   | %s\n", c.paint(bold, heldLine(line)))
	}
}

func heldLine(text string) string { return strings.ReplaceAll(redact.Visible(text), "\n", `\n`) }

func printHeldJSON(c *console, calls []approval.Record) error {
	type listed struct {
		ID string `json:"id"`
		approval.Record
	}
	list := []listed{}
	for _, call := range calls {
		list = append(list, listed{call.ShortID(), call})
	}
	return c.printJSON(list)
}

func dismissHeld(c *console, calls []approval.Record) error {
	for _, call := range calls {
		if err := call.Withdraw(context.Background(), personsLink(), "dismissed at the desk"); err != nil {
			return err
		}
		c.printf("Dismissed %s.\n", call.ShortID())
	}
	return nil
}

func releaseHeld(c *console, calls []approval.Record) error {
	if !slices.ContainsFunc(calls, func(call approval.Record) bool { return !call.NeedsOther }) {
		return approval.ErrNeedsOther
	}
	if err := c.needPerson("releasing a call"); err != nil {
		return err
	}
	call, scope, chosen := chooseHeld(c, calls)
	if !chosen {
		c.printf("Nothing was released.\n")
		return nil
	}
	if err := releaseCall(c, call); err != nil || scope.Name == "" {
		return err
	}
	return giveGrant(c, call, scope)
}

func releaseCall(c *console, call approval.Record) error {
	if err := approval.Release(context.Background(), personsLink(), call); err != nil {
		return err
	}
	notePerson(c, "release", call.Text)
	if call.Parked {
		c.printf("%s If the agent is still running, it hears of this at its next call. If not, tell it to try again.\n", c.paint(green, "Released."))
	} else {
		c.printf("%s Tell the agent to try again within %.0f minutes.\n", c.paint(green, "Released."), approval.ReleaseLasts.Minutes())
	}
	return nil
}

// chooseHeld asks which call to release, and how wide the yes is. The zero scope is once.
func chooseHeld(c *console, calls []approval.Record) (_ approval.Record, _ gate.Scope, yes bool) {
	call, width := calls[0], ""
	if len(calls) == 1 {
		keys := "y/"
		for _, scope := range call.Scopes() {
			keys += scope.Name[:1] + "/"
		}
		width = strings.ToLower(c.prompt("Release this call? [" + keys + "N]"))
	} else {
		answer := strings.ToLower(c.prompt(fmt.Sprintf("Release which call? [1-%d, with r or p after it for a wider yes, or Enter for none]", len(calls))))
		width = strings.TrimLeft(answer, "0123456789")
		number, _ := strconv.Atoi(strings.TrimSuffix(answer, width))
		if number < 1 || number > len(calls) {
			return approval.Record{}, gate.Scope{}, false
		}
		call, width = calls[number-1], cmp.Or(strings.TrimSpace(width), "y")
	}
	for _, scope := range call.Scopes() {
		if width == scope.Name[:1] || width == scope.Name {
			return call, scope, true
		}
	}
	return call, gate.Scope{}, width == "y" || width == "yes"
}
