// Package inline follows a short program in a scripting language without
// running it, and hands what it would do to a System.
//
// One tolerant reader serves all the languages. It knows strings, lists,
// variables, loops and functions, and the library calls that reach outside the
// process. Any other value is a gap (see package gap), and syntax that it does
// not know is stepped over. Both sides of every condition are followed.
package inline

import (
	"errors"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/query"
	"agentgate/internal/sys/plaintext"
)

// A Language is one that can be read.
type Language int

// The languages. JavaScript takes in TypeScript.
const (
	Python Language = iota
	JavaScript
	Ruby
	Perl
	PHP
	Awk
)

// A Program is code about to run.
type Program struct {
	Language Language
	Code     string
	File     string            // where the code is, if it is in a file
	Args     []string          // its arguments, without its own name
	Stdin    string            // for awk, and with -n or -p, the content of its input files
	Vars     map[string]string // variables that are set before it starts
	Names    string            // awk: what is left of its input in the first field, if that is less
	// Plain leaves out the functions that nothing is seen to call.
	Plain bool
}

// A System is the world outside the program. Paths are as the program gave
// them, and may hold wildcards and gaps.
type System interface {
	Env(name string) string
	Environ() string
	Dir() string
	Chdir(path string)

	Read(path string) string
	Write(path, text string)
	Append(path, text string)
	Delete(path string, tree bool)
	// Like has the effect of a file command such as mv, which is not itself run.
	Like(args ...string)

	// Start runs a process, and returns what it prints.
	Start(p Process) string
	// Visible reports whether text that is about to run as code can be read.
	Visible(code string) bool
	SocketShell()
	ForkBomb()
	// Lenient says that from here on only what is plain to see counts, as the
	// functions that nothing is seen to call have no arguments to go by.
	Lenient()

	Print(text string)
	// Request makes an HTTP request, and returns the response.
	Request(method, url string, headers []string, body string) string
	// Send writes to a socket.
	Send(text string)
	SQL(script string)
	Change(f query.Finding)
}

// A Process is another program to run: Args, or if there are none a Line for the shell.
type Process struct {
	Args       []string
	Line       string
	Dir, Stdin string
}

// The bounds on reading one program.
const (
	maxDepth     = 200     // brackets, blocks and calls within one another
	baseSteps    = 200_000 // tokens followed, besides stepsPerByte
	stepsPerByte = 8
	maxText      = 1 << 20 // a longer string becomes a gap
	maxItems     = 256     // turns of one loop
)

// ErrTooComplex says that a program passed one of the bounds, and was followed only up to there.
var ErrTooComplex = errors.New("it is too long or too deeply nested to follow")

type reader struct {
	Program
	sys *watched

	vars      map[string]value
	stars     []string // modules imported with *
	functions []*function
	loaded    string // a file of variables that it has put in its environment
	result    value  // of the function in hand

	depth, steps, maxSteps int
	err                    error

	socket, shell bool // it opens a socket; it starts a shell that reads commands
	memory, disk  bool // it connects to a database in memory; to any other
}

// Read follows a program.
func Read(p Program, sys System) error {
	r := &reader{Program: p, sys: &watched{System: sys}, vars: map[string]value{}, maxSteps: baseSteps + stepsPerByte*len(p.Code)}
	for name, text := range p.Vars {
		r.vars[name] = str(text)
	}
	r.memory = mentions(p.Code, `:memory: 'sqlite://' "sqlite://" fakeredis mongomock mock_aws`)
	tokens := r.parse(p.Code)
	if p.Language == Awk {
		r.awk(tokens)
	} else {
		r.run(tokens)
	}
	if strings.Contains(p.Code, "fork") && !p.Plain && p.Language != JavaScript && forksForever(tokens) {
		sys.ForkBomb()
	}
	sys.Lenient()
	for i := 0; i < len(r.functions) && !p.Plain; i++ {
		if f := r.functions[i]; !f.called {
			r.invoke(f, value{})
		}
	}
	if r.socket && r.shell {
		sys.SocketShell()
	}
	return r.err
}

func (r *reader) parse(code string) []token {
	l := lexer{language: r.Language, rest: code, depth: r.depth}
	tokens := l.program()
	if l.tooDeep {
		r.err = ErrTooComplex
	}
	return tokens
}

// spend counts work, and reports whether there is any left to spend.
func (r *reader) spend(steps int) bool {
	if r.steps += steps; r.steps > r.maxSteps {
		r.err = ErrTooComplex
	}
	return r.err == nil
}

// ample reports whether code can be followed again for another value.
func (r *reader) ample() bool { return r.steps < baseSteps/2 }

// enter goes one level deeper. Call leave only if it returns true.
func (r *reader) enter() bool {
	if r.depth == maxDepth {
		r.err = ErrTooComplex
	}
	if !r.spend(1) {
		return false
	}
	r.depth++
	return true
}

func (r *reader) leave() { r.depth-- }

// evaluate follows text that the program runs as code.
func (r *reader) evaluate(code string) value {
	if r.sys.Visible(code) && r.spend(len(code)) && strings.TrimSpace(gap.Replace(code, "")) != "" {
		return r.run(r.parse(code))
	}
	return unknown("eval")
}

// is reports whether the program is in one of the languages.
func (l Language) is(languages ...Language) bool { return slices.Contains(languages, l) }

func among(word, list string) bool { return plaintext.Among(word, list) }
