package applescript_test

import (
	"strings"
	"testing"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/applescript"
)

var examples = []struct {
	code         string
	isJavaScript bool
	want         string
}{
	{`do shell script "rm " & quoted form of "a b" & " \"c\"" with administrator privileges`, false, `rm 'a b' "c"`},
	{"set d to \"a\"\ndo shell script \"ls \" & d & other", false, "ls aother"},
	{"tell application \"Finder\"\n-- delete a\n(* empty trash *)\nmove a to b\nend tell", false, "has finder move or replace something"},
	{`tell app "Notes" to delete every note`, false, "has notes delete something"},
	{`quit app "Terminal"`, false, "quits terminal, where the agent may be running"},
	{`tell application "Safari" to quit`, false, ""},
	{`tell application "Finder" to display dialog "delete it and restart?"`, false, ""},
	{`const f = Application('Finder'); f.delete(Path('/a')); delete x.y`, true, "has finder delete something"},
	{`app.doShellScript('ls ' + "a") // app.restart()`, true, "ls a"},
}

func summary(code string, isJavaScript bool) string {
	script := applescript.Read(code, isJavaScript)
	return gap.Show(strings.Join(append(script.Commands, script.Harms...), "; "))
}

func TestRead(t *testing.T) {
	for _, e := range examples {
		if got := summary(e.code, e.isJavaScript); got != e.want {
			t.Errorf("%s\n got %q\nwant %q", e.code, got, e.want)
		}
	}
}

func FuzzAStringIsData(f *testing.F) {
	for _, e := range examples {
		f.Add(e.code, e.isJavaScript)
	}
	f.Fuzz(func(t *testing.T, code string, isJavaScript bool) {
		summary(code, isJavaScript)
		quoted := `tell application "Finder" to say "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(code) + `"`
		if got := summary(quoted, isJavaScript); got != "" {
			t.Errorf("%q gives %q", quoted, got)
		}
	})
}
