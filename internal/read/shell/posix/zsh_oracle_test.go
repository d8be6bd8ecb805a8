package posix_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"agentgate/internal/read/shell/posix"
	"agentgate/internal/testkit/shelltest"
)

// realZsh runs a script whose only command, p, prints its arguments as shelltest logs them.
func realZsh(t *testing.T, dir, script string) []string {
	t.Helper()
	program, err := exec.LookPath("zsh")
	if err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
		t.Skip("zsh is not installed")
	}
	cmd := exec.CommandContext(t.Context(), program, "-f", "-s")
	cmd.Dir, cmd.Env = dir, []string{"HOME=C:/Users/dev", "PATH=", "LC_ALL=C"}
	cmd.Stdin = strings.NewReader(`p() { local IFS='|'; print -r -- "p|$*" }` + "\n" + script)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
}

const zshVariables = `s='My Notes'; f=/srv/app/notes.tar.gz; r=docs/a.b/c; e=; n=2; l=x,y,,z; v=s
a=(one 'two words' lib/three.js); b=(b a c a); z=(); set -- first 'se cond'
typeset -A h; h=(k 'v w'); a+=four; b[2]=d
`

// randomWord makes a word of the expansions that Gate claims to follow exactly.
func randomWord(random *rand.Rand) string {
	pick := func(choices string) string {
		all := strings.Split(choices, " ")
		return all[random.IntN(len(all))]
	}
	name := func() string { return pick("s f r e l a b z a b 1 @") }
	expansion := func() string {
		switch random.IntN(9) {
		case 0:
			return "$" + name() + pick("  :h :t :r :e :u :l :h:t :t:r :s/a/X/ :gs/a/X/ :z")
		case 1:
			return "$" + pick("s f a b") + pick("[1] [2] [-1] [2,3] [2,-1] [$n] [n] [9] [@] [*]")
		case 2:
			return "${" + name() + pick(":h :t :h2 :t2 :r:r :-d :+d :- #*/ ##*/ %.* %%.* /a/X //a/X :#a :#*o*") + "}"
		case 3:
			return "${(" + pick("U L C u o O Oa @ j:-: s:,: s:/: @s:,: ou q") + ")" + name() + "}"
		case 4:
			return "${" + pick("= ^ #") + name() + "}"
		case 5:
			return "${${" + pick("f r s") + pick(" :h :t %.*") + "}" + pick(":h :t :u [2,4] #*/") + "}"
		case 6:
			return "${" + pick("s f a b") + pick(":1 :1:2 :0:1 :2:-1") + "}"
		case 7:
			return pick("$h[k] ${h[x]:-d} ${(k)h} ${(kv)h} ${(P)v} ${a:|b} ${b:*b} ${(M)a:#*o*} ${a[(r)t*]} ${${(s:/:)f}[2]} ${+s} $#a {1..$n} ${(z)s}")
		}
		return "${" + name() + "}"
	}
	word := pick("   x x/ {i,j} ~/") + expansion() + pick("   /y -y")
	if random.IntN(3) == 0 {
		word = `"` + word + `"`
	}
	return word
}

func TestExpansionIsAsInTheRealZsh(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 9))
	for _, setting := range []string{"", "setopt rc_expand_param\n"} {
		var lines []string
		for i := range 1500 {
			lines = append(lines, fmt.Sprintf("p %d %s", i, randomWord(random)))
		}
		script := zshVariables + setting + strings.Join(lines, "\n")
		want := realZsh(t, t.TempDir(), "unsetopt glob\n"+script)
		log, err := shelltest.Follow(posix.Zsh(0), script, "zsh")
		got := strings.Split(log, " ; ")
		if err != nil || len(got) != len(lines) || len(want) != len(lines) {
			t.Fatalf("%d commands and %d of zsh's for %d lines: %v", len(got), len(want), len(lines), err)
		}
		for i := range lines {
			if got[i] != want[i] {
				t.Errorf("%s%s\n got %s\nwant %s", setting, lines[i], got[i], want[i])
			}
		}
	}
}

func TestPatternsCoverWhatTheRealZshMatches(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{".env", "a.js", "b.md", "README", "v12", "d/.key", "d/c.js", "d/e/f.md", "g/v3"} {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte("x"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	random := rand.New(rand.NewPCG(5, 9))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var lines []string
	for i := range 400 {
		pattern := pick("", "", "d/", "**/", "***/", "(d|g)/", "^g/") +
			pick("*", "*.(js|md)", "^a.js", "^(*.md|d)", "v<->", "v<1-5>", "*~*.js", "(#i)readme", "*.^js", "v[0-9]##", "(a|b).*") +
			pick("", "", "(.)", "(/)", "(D)", "(.Dom[1,2])", "(#qN)", "(Lk-1000)", "(mh-9)")
		lines = append(lines, fmt.Sprintf("p %d %s", i, pattern))
	}
	script := "setopt extended_glob null_glob\n" + strings.Join(lines, "\n")
	log, err := shelltest.Follow(posix.Zsh(0), script)
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Split(log, " ; ")
	for i, line := range realZsh(t, dir, script) {
		patterns := strings.Split(got[i], "|")[2:]
		for _, file := range strings.Split(line, "|")[2:] {
			if !slices.ContainsFunc(patterns, func(pattern string) bool { return covers(pattern, file) }) {
				t.Errorf("%s: %q leave out %s", lines[i], patterns, file)
			}
		}
	}
}

// covers matches as bash does, where a star leaves out hidden files.
func covers(pattern, file string) bool {
	hidden := strings.HasPrefix(filepath.Base(file), ".") && !strings.HasPrefix(filepath.Base(pattern), ".")
	return doublestar.MatchUnvalidated(pattern, file) && !hidden
}
