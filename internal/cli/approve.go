package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"agentgate/internal/approval"
	"agentgate/redact"
)

func approveCommands() []command {
	return []command{{
		name:    "approve",
		args:    "[ID]",
		summary: "See the held calls and release one",
		details: "Where a host cannot be relied on to ask, Gate holds a risky call that nobody answered. " +
			"A release covers that exact call in that folder, once, for ten minutes, and is void if a script it runs changes. " +
			"Afterwards, tell the agent to try again. Releasing needs a terminal.",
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
	// The bar keeps a line of the call from passing for one of Gate's.
	for line := range strings.SplitSeq(call.Text, "\n") {
		c.printf("   | %s\n", c.paint(bold, heldLine(line)))
	}
	for _, stake := range call.Stakes {
		c.printf("   %s\n", c.paint(yellow, heldLine(stake)))
	}
	for _, script := range call.Scripts {
		c.printf("   runs %s\n", heldLine(script.Path))
	}
	if call.Undo != "" {
		c.printf("   %s\n", heldLine(call.Undo))
	}
	c.printf("\n")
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
		if err := approval.Dismiss(call); err != nil {
			return err
		}
		c.printf("Dismissed %s.\n", call.ShortID())
	}
	return nil
}

func releaseHeld(c *console, calls []approval.Record) error {
	if err := c.needPerson("releasing a call"); err != nil {
		return err
	}
	call, chosen := chooseHeld(c, calls)
	if !chosen {
		c.printf("Nothing was released.\n")
		return nil
	}
	if err := approval.Release(call); err != nil {
		return err
	}
	notePerson(c, "release", call.Text)
	c.printf("%s Tell the agent to try again within %.0f minutes.\n", c.paint(green, "Released."), approval.ReleaseLasts.Minutes())
	return nil
}

func chooseHeld(c *console, calls []approval.Record) (approval.Record, bool) {
	if len(calls) == 1 {
		return calls[0], c.confirm("Release this call?")
	}
	number, _ := strconv.Atoi(c.prompt(fmt.Sprintf("Release which call? [1-%d, or Enter for none]", len(calls))))
	if number < 1 || number > len(calls) {
		return approval.Record{}, false
	}
	return calls[number-1], true
}
