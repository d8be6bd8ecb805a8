// Gate judges a coding agent's tool calls before they run. See gate help.
//
// A hook lives for a millisecond, too short to follow changes in the number of CPUs.
//
//go:debug updatemaxprocs=0
package main

import (
	"os"

	_ "agentgate/cmd/gate/internal/early" // for a quicker start
	"agentgate/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
