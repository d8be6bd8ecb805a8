package gate_test

import (
	"context"
	"fmt"

	"agentgate/gate"
)

func ExampleGate_Check() {
	var g gate.Gate
	for _, command := range []string{"go test ./...", "terraform destroy", "rm -rf /"} {
		d := g.Check(context.Background(), gate.Call{Dir: "/srv/app", Actions: []gate.Action{{Kind: gate.RunCommand, Command: command}}})
		fmt.Println(d.Verdict, d.Level)
	}
	// Output:
	// pass routine
	// ask risky
	// deny catastrophic
}
