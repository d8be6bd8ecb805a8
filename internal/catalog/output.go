package catalog

import (
	"strings"

	"agentgate/internal/effect/gap"
)

// An output is what a program prints, as far as that can be told.
type output struct {
	text    *strings.Builder
	whole   bool     // text is all that it prints
	sources []string // what the rest is made from, in a way that is not followed
}

func newOutput() *output { return &output{text: new(strings.Builder)} }

// print adds to the output, and says that the output is known.
func (o *output) print(text string) {
	o.add(text)
	o.whole = true
}

// add is like print for a program that also prints other things.
func (o *output) add(text string) { o.text.WriteString(text) }

// derive says that the output is made from texts, in a way that is not followed.
func (o *output) derive(texts ...string) { o.sources = append(o.sources, texts...) }

// finish puts a gap in place of whatever the program prints that is not known.
func (o *output) finish(program string) {
	if !o.whole {
		o.add(gap.Derive("$("+program+")", o.sources...) + "\n")
	}
}

func (o *output) String() string { return o.text.String() }
