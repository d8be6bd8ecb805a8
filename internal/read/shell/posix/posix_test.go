package posix_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/read/shell/posix"
	"agentgate/internal/testkit/shelltest"
)

var scripts = [][2]string{
	// Words.
	{`r"m" -\f $'\x61' {b,c} *.js ~/d ~+`, "rm|-f|a|b|c|*.js|C:/Users/dev/d|C:/app"},
	{`x="a b"; p $x "$x" $Y ${Z:-z} ${x% *}`, "p|a|b|a b|$Y|z|a"},
	{`a=x; a+=(y); p "${a[@]}"`, "p|x|y"},
	{`p @(a|b) $((1+1))`, "p|a|b|$((…))"},
	{`p ~:/h`, "p|C:/Users/dev:/h"},
	{`p "$(q)" '$(r)' # s`, "q ; p|$(q)|$(r)"},
	{`x=a; x=b p; q $x`, "p ; q|a"},
	{`set -- a b; shift; p "$@"`, "p|b"},
	{`x=a; command export x=b; p $x`, "export|x=b ; p|b"},
	// Only known text rules a branch out.
	{`x=a; if [ $x = a ]; then p; else q; fi`, "p"},
	{`if [ "$X" = a ]; then p; else q; fi`, "p ; q"},
	{`[ -z "${X+set}" ] && p`, "p"},
	{`case ab in a*) p;; *) q;; esac`, "p"},
	{`case z in !(z)) p;; *) q;; esac`, "p ; q"},
	{`p || exit; q; exit; r`, "p ; q"},
	{`x=a; p && x=b; q $x`, "p ; q|b ; q|a"},
	{`r "$([ -d x ] && p || q)"`, "p ; q ; r|$(p) ; r|$(q)"},
	// Loops.
	{`for x in a b; do p $x; done`, "p|a ; p|b"},
	{`for x in $L; do exit; done; p`, "p"},
	{`while read a b; do p $b; done <<< $'1 2\n3 4'`, "p|2 ; p|4"},
	{`p | { while read x; do exit; done; q; }`, "p ; q"},
	{`while :; do p; break; q; done; r`, ": ; p ; r"},
	// Folders.
	{`cd lib; p`, "p in C:/app/lib ; p"},
	{`cd lib && p`, "p in C:/app/lib"},
	{`set -e; cd lib; p`, "p in C:/app/lib"},
	{`set -e; ! cd lib; p`, "p ; p in C:/app/lib"},
	{`(cd lib); p`, "p"},
	// Functions, traps and text that is run.
	{`f() { local x=$1; p $x; }; x=a; f b; q $x`, "p|b ; q|a"},
	{`f() { p; }`, ""},
	{`f() { f() { f() { p; }; f; }; f; }; f`, "p"},
	{`(rm() { p; }); rm`, "rm"},
	{`t && rm() { p; }; rm`, "t ; p ; rm"},
	{`f() { p; }; unset -v f; f; unset f; f`, "p ; f"},
	{`f() { f | f & }; f`, "fork bomb"},
	{`trap 'p $x' EXIT; x=a; t || exit; x=b`, "t ; p|a ; p|b"},
	{`t || exit; trap 'p $x; exit' EXIT; x=a`, "t ; p|a"},
	{`eval 'x=a;' p '$x'; . ./env`, "p|a ; source ./env"},
	// Redirections.
	{`p <a >b 2>>c`, "< a ; p ; > b $(p) ; >> c messages"},
	{"p <<'E'\n$(q)\nE", "p"},
	{"p <<E\n$(q)\nE", "q ; p"},
	{`read x <<< a 3<<< b; p $x`, "> /dev/fd/3 b ; p|a"},
	{`p <(q)`, "q ; > /dev/fd/63 $(q) ; p|/dev/fd/63"},
}

func TestRead(t *testing.T) {
	for _, s := range scripts {
		if got, err := shelltest.Follow(posix.Read, s[0]); got != s[1] || err != nil {
			t.Errorf("%s\n got %q, %v\nwant %q", s[0], got, err, s[1])
		}
	}
}

func TestWhatCannotBeFollowedIsAnError(t *testing.T) {
	for script, problem := range map[string]string{
		"p\nq 'open":   "cannot be parsed",
		"p; eval 'if'": "cannot be parsed",
		"p; " + strings.Repeat("( ", 200) + "q" + strings.Repeat(" )", 200): "levels deep",
		"p; x=12345678; for i in {1..40}; do x=$x$x; done":                  "MiB",
	} {
		if got, err := shelltest.Follow(posix.Read, script); got != "p" || err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("%.40s: got %q, %v", script, got, err)
		}
	}
}

func TestBackticksInProseAreToldApart(t *testing.T) {
	for script, want := range map[string]bool{
		"p -m \"Call `run()` first\"":              true,
		"p \"an odd ` mark\"":                      true,
		"p \"$(q <<E\nUse `<Button>` here\nE\n)\"": true,
		"p \"See `run(a)`\"":                       true,
		"p `q":                                     false,
		"p \"`q`\" 'open":                          false,
	} {
		for _, read := range []shell.Reader{posix.Read, posix.Zsh(0)} {
			if _, err := shelltest.Follow(read, script); err == nil || errors.Is(err, shell.ErrBackticks) != want {
				t.Errorf("%s: got %v", script, err)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, s := range slices.Concat(scripts, zshScripts) {
		f.Add(s[0])
	}
	f.Add(zshVariables + `p ${(j:,:)${(s:/:)f}[2,-1]:t} "${(@)^a:#o*}" $f:gs/a/b/ ${s/a/b}`)
	f.Add("coproc 0 A=")
	f.Add("'\n '")
	f.Fuzz(func(t *testing.T, script string) {
		script = gap.Inert(script)
		quoted := "'" + strings.ReplaceAll(script, "'", `'\''`) + "'"
		if strings.ContainsAny(script, "\x00\r") { // the parser drops these
			quoted = ""
		}
		shelltest.CheckAnyScript(t, posix.Read, script, quoted)
		shelltest.CheckAnyScript(t, posix.Zsh(0), script, quoted)
	})
}
