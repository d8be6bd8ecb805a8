// Gate judges a coding agent's tool calls before they run. See gate help.
package main

import (
	"os"

	"agentgate/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
