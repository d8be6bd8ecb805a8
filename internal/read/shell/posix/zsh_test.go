package posix_test

import (
	"testing"

	"agentgate/internal/read/shell/posix"
	"agentgate/internal/testkit/shelltest"
)

var zshScripts = [][2]string{
	// Patterns are respelled so that they match at least as much.
	{`p *.js(N) ~(N) .env(.) a/*(/om[1,3])`, "p|*.js|C:/Users/dev|.env|a/*"},
	{`p a/*(D) (a|b).c v<1-9> a/*(:h)`, "p|a/*|a/.*|a.c|b.c|v[0-9]*|a"},
	{`p ^a HEAD^; setopt extended_glob; q ^a b/^(c|d)/e *.a~b.a (#i)ab HEAD^`, "p|^a|HEAD^ ; q|*|b/*/e|*.a|[aA][bB]|HEAD^"},
	{`p **/*(-@)`, "p|**/*(-@)"},
	{`p *(e:'q $REPLY':) a(+r)`, "q|* ; r ; p|*|a"},
	{`p (a|$(q))`, "q ; p|a|$(q)"},
	{`p =ls`, "p|$(which)/ls"},
	// What cannot be known stays so, or gives every possibility.
	{`p $X:h ${X[2]} ${#X} ${(l:9:)HOME}`, "p|${…:h}|${…}|${#…}|${…}"},
	{`a=(b c); p x/$a[$N]`, "p|x/b|x/c"},
	{`a=(*.b); p $a[2]`, "p|*.b"},
	// Statements.
	{`for a b (1 2 3 4) p $a $b`, "p|1|2 ; p|3|4"},
	{"foreach a (1 2)\np $a\nend", "p|1 ; p|2"},
	{`repeat 2 p; () { q $1 } a; { r } always { s }`, "p ; q|a ; r ; s"},
	{`if [[ -d a ]] { p } elif (( b )) { q } else { r }; if [[ -d a ]] s`, "p ; q ; r ; s"},
	{`p | read x; q $x`, "p ; q|$(p)"},
	{`cd app lib && p`, "p in C:/lib"},
	{`hash -d w=/work; p ~w/a`, "p|/work/a"},
	{`a=(b c d e); shift a; a[1]=(); i=1; p $a[i+1] $a[-i]`, "p|e|e"},
	{`coproc p; functions[f]=q; f; zshexit() { r }; s`, "p ; q ; s ; r"},
	{`alias -g A=b; eval p A; sched +1 q`, "p|b ; q"},
	// Redirections.
	{`p >! a >> b`, "p ; > a $(p) ; >> b $(p)"},
	{`p > a | read x; q $x`, "p ; > a $(p) ; q|$(p)"},
	{`p $mapfile[a]; mapfile[b]=c`, "< a ; p|a ; > b c"},
	// Builtins and standard functions.
	{`print -rl -- a b`, `printf|--|%s\n|a|b`},
	{`zmv '(*).a' '$1.b'; zmv -n a b; zmv -fC 'c/(*)' 'd/${1:l}'`, "mv|-n|--|*.a|*.b ; echo|$(zmv) ; cp|--|c/*|d/*"},
	{`zargs -n 1 -- a b -- p c; zf_rm d`, "p|c|a|b ; rm|d"},
	{`x="a b"; emulate sh -c 'p $x'; q $x`, "p|a|b ; q|a b"},
}

func TestZsh(t *testing.T) {
	for _, s := range zshScripts {
		if got, err := shelltest.Follow(posix.Zsh(0), s[0]); got != s[1] || err != nil {
			t.Errorf("%s\n got %q, %v\nwant %q", s[0], got, err, s[1])
		}
	}
}

func TestWhatOnlyZshParsesIsReadAsZsh(t *testing.T) {
	const want = "p|a|b ; p|a b ; q|c"
	if got, err := shelltest.Follow(posix.Read, "x='a b'; p $x\nq c(N)"); got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
