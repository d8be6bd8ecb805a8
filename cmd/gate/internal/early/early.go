// Package early tunes the runtime for a process that lives a millisecond. It
// imports next to nothing and its path sorts first, so Go initialises it before
// the libraries, whose own initialisers then gain too.
package early

import (
	"runtime"

	"agentgate/internal/sys/stack"
)

func init() {
	stack.Reserve()
	// Gate does one thing at a time. With a second processor, each step wakes a thread that finds no work.
	runtime.GOMAXPROCS(1)
}
