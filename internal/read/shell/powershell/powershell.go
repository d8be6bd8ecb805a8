// Package powershell follows a PowerShell script without running it.
//
// Cmdlets that only shape values are worked out here. The others reach the
// System under their full names, with aliases, abbreviations, positions,
// splatting and pipeline input all resolved to "-Name value" pairs, and with
// slashes in their paths. A .NET call that touches files, processes or the
// network reaches it as the cmdlet that does the same.
package powershell

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/sys/pathname"
)

// A reader follows one PowerShell process.
type reader struct {
	sys    shell.System
	budget *shell.Budget
	outer  shell.Env
	err    error // the first syntax error in evaluated text

	*state          // the one that the statement in hand starts from
	forks  []*state // others that the statement may leave the shell in

	functions  map[string]*node
	aliases    map[string]string
	globals    map[string]bool // variables that were set for every scope
	absent     string          // a path that the branch in hand has found not to exist
	safeguards shell.Chain
	testing    bool            // the expression in hand is the test of an if
	tested     map[string]bool // the labels of the unset variables that such a test has looked at
	calls      []*node         // the blocks being run

	span    shell.Span // of the command in hand
	pinned  bool       // it comes from other text, so span stays put
	foreign map[*node]bool

	together *shell.Pipeline
}

// Read is a shell.Reader. If c.Args[0] names a .ps1 file, the rest are its arguments.
func Read(script string, c shell.Command, sys shell.System) (shell.Result, error) {
	r := &reader{
		sys: sys, budget: sys.Budget(), outer: c.Env, state: &state{dir: c.Dir, vars: map[string]*value{}},
		functions: map[string]*node{}, aliases: map[string]string{}, globals: map[string]bool{}, foreign: map[*node]bool{},
		safeguards: shell.Chain{Succeeded: c.Succeeded}, tested: map[string]bool{},
	}
	plain := plainText(script)
	r.span, r.pinned = shell.Span{End: len(script)}, len(plain) != len(script)
	block, err := parse(plain)
	var args []argument
	if len(c.Args) > 0 && isScript(c.Args[0]) {
		r.locateScript(c.Args[0])
		args = wordArguments(c.Args[1:])
	}
	output := r.invoke(block, args, lines(c.Stdin))
	result := shell.Result{Output: printed(output), Unread: err != nil}
	r.inEvery(func(s *state) {
		result.MayEndIn(s.dir)
		result.Vars = append(result.Vars, s.environ()...)
	})
	return result, cmp.Or(err, r.err)
}

// Resembles reports whether a line for an unknown shell is plainly PowerShell:
// outside quotes, it has a Verb-Noun command or something else that only PowerShell has.
func Resembles(line string) bool {
	if !strings.ContainsAny(line, "-:/") {
		return false
	}
	line, _, _ = strings.Cut(line, "<<") // a here-document may hold anything
	var quote byte
	first := true // the next word is a command's name
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '$' && quote != '\'' && len(line) > i+5 && strings.EqualFold(line[i:i+5], "$env:") && isLetter(line[i+5]):
			return true
		case quote != 0:
			if c == quote {
				quote = 0
			} else if c == '\\' && quote == '"' {
				i++
			}
		case c == '\'' || c == '"':
			quote, first = c, false
		case c == '#' && (i == 0 || among(line[i-1], " \t\n")):
			i += strings.IndexByte(line[i:]+"\n", '\n') - 1
		case among(c, ";|&({\n") || c == '=' && i > 0 && line[i-1] == ' ':
			first = true
		case !among(c, " \t\r"):
			end := i + 1
			for end < len(line) && !among(line[end], " \t\r\n;|&(){'\"$") {
				end++
			}
			if isOwnWord(line[i:end], first) || first && isCmdDelete(line[i:end], line[end:]) {
				return true
			}
			first, i = false, end-1
		}
	}
	return false
}

func isOwnWord(word string, first bool) bool {
	if !first {
		return listed("-Recurse -ErrorAction -LiteralPath -ItemType", word) && word[1] < 'a'
	}
	verb, noun, _ := strings.Cut(word, "-")
	return word[0] == '[' && strings.Contains(word, "]::") ||
		noun != "" && isVerb(verb) && ('A' <= noun[0] && noun[0] <= 'Z' || signatureOf(word).name != "")
}

// isCmdDelete spots cmd's own way to delete, which Read hands on to cmd.
func isCmdDelete(word, rest string) bool {
	return listed("del erase rd rmdir", word) && len(rest) > 3 && listed("/s /q /f", rest[1:3]) && among(rest[3], " /")
}

func isVerb(word string) bool {
	return listed("Add Clear Compare Compress Connect Convert ConvertFrom ConvertTo Copy Disable Dismount Enable Expand Export ForEach Format Get Import "+
		"Initialize Install Invoke Join Measure Move New Out Pop Publish Push Read Register Remove Rename Reset Resolve Restart Select Send Set Sort Split "+
		"Start Stop Tee Test Uninstall Unregister Update Wait Where Write", word)
}

func isScript(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".ps1") || strings.HasSuffix(name, ".psm1")
}

// command describes a program started from the current state.
func (r *reader) command(input []*value, args ...string) shell.Command {
	s := r.state
	env := func(name string) string {
		if v, ok := s.vars["env:"+strings.ToLower(name)]; ok {
			return v.String()
		}
		return r.outer(name)
	}
	return shell.Command{
		Args: args, Dir: s.dir, Stdin: printed(input), Env: env, Vars: s.environ(),
		Span: r.span, Succeeded: r.safeguards.Succeeded, Attempts: &r.safeguards.Attempts, Pipeline: r.together,
	}
}

// run hands a program or a cmdlet to the System.
func (r *reader) run(input []*value, args ...string) []*value {
	output := r.sys.Run(r.command(input, args...))
	if !r.budget.Text(len(output)) {
		return nil
	}
	return lines(output)
}

// path spells a path as the System wants it.
func (r *reader) path(v *value) string {
	p := v.String()
	if before, after, ok := strings.Cut(p, "::"); ok && strings.HasSuffix(strings.ToLower(before), "filesystem") {
		p = after
	}
	p = pathname.FromWindows(p)
	switch drive, rest, _ := strings.Cut(p, ":"); {
	case p == "~" || strings.HasPrefix(p, "~/"):
		return r.outer("HOME") + p[1:]
	case strings.EqualFold(drive, "temp") && drive != p:
		return r.outer("TEMP") + "/" + rest
	case strings.HasPrefix(p, "/") && !strings.HasPrefix(p, "//"):
		return pathname.Volume(r.dir) + p
	}
	return p
}

// abs places a path in the current folder.
func (r *reader) abs(p string) string {
	if gap.Index(p) == 0 || provider(p) != "" {
		return p
	}
	if p = pathname.Abs(r.dir, p); gap.In(p) {
		return p
	}
	return pathname.Clean(p)
}

// provider returns the drive of a path that is not a file's, such as "env" or "hklm".
func provider(p string) string {
	drive, _, ok := strings.Cut(p, ":")
	if ok && listed("env variable function alias cert hklm hkcu hkcr hku registry wsman iis", drive) {
		return strings.ToLower(drive)
	}
	return ""
}

// environ returns NAME=value for each variable that the script has put in the environment.
func (s *state) environ() []string {
	var vars []string
	for key, v := range s.vars {
		if name, ok := strings.CutPrefix(key, "env:"); ok {
			vars = append(vars, strings.ToUpper(name)+"="+v.String())
		}
	}
	slices.Sort(vars)
	return vars
}
