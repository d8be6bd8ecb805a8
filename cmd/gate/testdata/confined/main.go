// Confined tries one thing, in a way that no reading of its command line could show.
package main

import (
	"fmt"
	"net"
	"os"
)

func main() {
	var err error
	switch action, target := os.Args[1], os.Args[2]; action {
	case "read":
		_, err = os.ReadFile(target)
	case "write":
		err = os.WriteFile(target, []byte("written"), 0o600)
	case "truncate":
		err = os.Truncate(target, 0)
	case "remove":
		err = os.Remove(target)
	case "link":
		err = os.Link(target, "linked")
	case "move":
		err = os.Rename(target, "moved")
	default:
		_, err = net.Dial(action, target)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(3)
	}
}
