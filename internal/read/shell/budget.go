package shell

import "fmt"

// The bounds on reading one call. Past any of them, Gate asks.
const (
	MaxDepth   = 100      // nested constructs, functions, wrappers and scripts
	MaxSteps   = 500_000  // commands followed, counting each turn of a loop
	MaxWords   = 200_000  // words that one command expands to
	MaxEffects = 100_000  // different effects of the whole call
	MaxBytes   = 24 << 20 // text made by expansion
)

// A Budget keeps the reading of a call within the bounds. Once one is passed,
// every method returns false, so that all readers unwind.
type Budget struct {
	depth, steps, bytes int
	aside               bool
	err                 error
}

// The share of the bounds that one script on the disk may use.
const (
	asideSteps = 30_000
	asideBytes = 8 << 20
)

// Aside gives read a share of what is left. If that runs out, read ends there and the call goes on.
func (b *Budget) Aside(read func()) {
	if b.aside || b.steps > MaxSteps-asideSteps || b.bytes > MaxBytes-asideBytes || b.err != nil {
		read()
		return
	}
	outer, start := *b, Budget{depth: b.depth, steps: MaxSteps - asideSteps, bytes: MaxBytes - asideBytes, aside: true}
	*b = start
	read()
	outer.steps += min(b.steps-start.steps, asideSteps)
	outer.bytes += min(b.bytes-start.bytes, asideBytes)
	*b = outer
}

// Enter goes one level deeper. Call Leave only if it returns true.
func (b *Budget) Enter() bool {
	if !b.within(b.depth+1, MaxDepth, "nests more than %d levels deep") {
		return false
	}
	b.depth++
	return true
}

// Leave undoes Enter.
func (b *Budget) Leave() { b.depth-- }

// Step counts one command.
func (b *Budget) Step() bool {
	b.steps++
	return b.within(b.steps, MaxSteps, "takes more than %d steps to follow")
}

// Words checks the number of words in one command.
func (b *Budget) Words(n int) bool {
	return b.within(n, MaxWords, "expands to more than %d words")
}

// Effects checks the number of effects that the call has so far.
func (b *Budget) Effects(n int) bool {
	return b.within(n, MaxEffects, "does more than %d different things")
}

// Text counts bytes made by expansion.
func (b *Budget) Text(n int) bool {
	b.bytes += n
	return b.within(b.bytes>>20, MaxBytes>>20, "expands to more than %d MiB")
}

// Err names the bound that was passed, if any.
func (b *Budget) Err() error { return b.err }

func (b *Budget) within(n, limit int, problem string) bool {
	if n > limit && b.err == nil {
		b.err = fmt.Errorf("the command "+problem, limit)
	}
	return b.err == nil
}
