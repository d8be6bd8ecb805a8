// Package stack spares a short-lived process the cost of growing a deep stack,
// which walks every frame and so pages in the binary's tables for each function.
package stack

// Reserve grows the goroutine's stack to 64 KB. Call it while that is still shallow.
func Reserve() { touch(0) }

// Go runs step on a new goroutine whose stack is already grown.
//
//go:noinline
func Go(step func()) {
	go func() {
		Reserve()
		step()
	}()
}

//go:noinline
func touch(n int) byte {
	if n == 0 {
		return 0
	}
	var frame [48 << 10]byte
	return frame[n]
}
