package shell

import "fmt"

// The bounds on reading one call. Past any of them, Gate asks.
const (
	MaxDepth     = 100      // nested constructs, functions, wrappers and scripts
	MaxSteps     = 500_000  // commands followed, counting each turn of a loop
	MaxWords     = 200_000  // words that one command expands to
	MaxEffects   = 50_000   // different effects of the whole call
	MaxVariables = 5_000    // variables of one shell
	MaxBytes     = 24 << 20 // text made by expansion
)

// A Budget keeps the reading of a call within the bounds. Once one is passed,
// every method returns false, so that all readers unwind.
type Budget struct {
	depth, steps, bytes int
	aside               bool
	err                 error
}

// Aside gives read a third of the steps and bytes that are left. If that runs
// out, read ends there, and the error says so, but the rest of the call is still read.
func (b *Budget) Aside(read func()) error {
	if b.aside || b.err != nil {
		read()
		return nil
	}
	outer := *b
	start := Budget{depth: b.depth, steps: MaxSteps - (MaxSteps-b.steps)/3, bytes: MaxBytes - (MaxBytes-b.bytes)/3, aside: true}
	*b = start
	read()
	outer.steps += min(b.steps, MaxSteps) - start.steps
	outer.bytes += min(b.bytes, MaxBytes) - start.bytes
	err := b.err
	*b = outer
	return err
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

// Variables checks the number of variables that a shell has.
func (b *Budget) Variables(n int) bool {
	return b.within(n, MaxVariables, "sets more than %d variables")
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
