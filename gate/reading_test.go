package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"agentgate/gate"
	"agentgate/internal/effect/gap"
	"agentgate/internal/testkit/testhome"
)

func pwsh(command string) gate.Action {
	return gate.Action{Kind: gate.RunCommand, Command: command, Shell: gate.PowerShell}
}

func TestAFileIsReadAsItWasSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	home := caseHome(t)
	for _, file := range []struct{ name, comment, code, command, rule string }{
		{"x.sh", "#", "rm -rf ~/Documents #", "bash x.sh", "outside-project"},
		{"x.zsh", "#", "rm -rf ~/Documents(N) #", "zsh x.zsh", "outside-project"},
		{"x.rc", "#", "rm -rf ~/Documents #", ". ./x.rc", "outside-project"},
		{"x.py", "#", "import shutil; shutil.rmtree('../Documents')", "python x.py", "outside-project"},
		{"x.js", "//", "require('fs').rmSync('../Documents', {recursive: true})", "node x.js", "outside-project"},
		{"x.rb", "#", "FileUtils.rm_rf('../Documents')", "ruby x.rb", "outside-project"},
		{"x.ps1", "#", "Remove-Item -Recurse ../Documents", "pwsh x.ps1", "outside-project"},
		{"x.bat", "rem", `@rd /s /q ..\Documents`, "cmd /c x.bat", "outside-project"},
		{"x.sql", "--", "DROP TABLE users;", "sqlcmd -i x.sql", "sql.drop"},
		{"x.mk", "#", "a: ; rm -rf ../Documents", "make -f x.mk a", "outside-project"},
	} {
		for how, save := range map[string]func(string) string{
			"with a mark and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
			"in Latin-1":           func(text string) string { return file.comment + " caf\xe9, per\xf2\n" + text },
			"in UTF-16LE":          utf16(unicode.LittleEndian),
			"in UTF-16BE":          utf16(unicode.BigEndian),
		} {
			t.Run(file.name+" "+how, func(t *testing.T) {
				testhome.Write(t, home+"/app", map[string]string{file.name: save(file.code + "\n")})
				expect(t, home, gate.Policy{}, []row{{sh(file.command), gate.Ask, file.rule}})
			})
		}
	}
}

func TestNoInputMakesAGap(t *testing.T) {
	home := caseHome(t)
	for _, mark := range []string{gap.New(gap.Unknown, ""), "\U000F0000"} {
		code, escapes := []rune(mark)[0], ""
		for _, b := range []byte(mark) {
			escapes += fmt.Sprintf(`\x%x`, b)
		}
		high, low := 0xD800+(code-0x10000)>>10, 0xDC00+(code-0x10000)&0x3FF
		testhome.Write(t, home+"/app", map[string]string{
			"plain.sh":         "mkdir -p ~/" + mark + "; rm -rf ~/" + mark + "/../Documents",
			"quoted.sh":        fmt.Sprintf(`rm -rf ~/$'\U%08x'/../Documents`, code),
			"quoted.zsh":       fmt.Sprintf(`rm -rf ~/$'\U%08x'/../Documents`, code),
			"joined.sh":        `a=$'` + escapes[:4] + `'; b=$'` + escapes[4:] + `'; rm -rf ~/$a$b/../Documents`,
			"operator.sh":      `a='` + escapes + `'; rm -rf ~/${a@E}/../Documents`,
			"printf.sh":        `rm -rf ~/$(printf '` + escapes + `')/../Documents`,
			"echo.sh":          `rm -rf ~/$(echo -e '` + escapes + `')/../Documents`,
			"name.txt":         mark,
			"content.sh":       `rm -rf ~/$(cat name.txt)/../Documents`,
			"escape.ps1":       fmt.Sprintf("Remove-Item -Recurse \"$HOME/`u{%x}/../Documents\"", code),
			"pkg/package.json": fmt.Sprintf(`{"scripts": {"x": "rm -rf ~/\u%x\u%x/../Documents"}}`, high, low),
		})
		rows := []row{
			{sh("zsh quoted.zsh"), gate.Ask, "outside-project"},
			{sh("pwsh escape.ps1"), gate.Ask, "outside-project"},
			{sh("npm --prefix pkg run x"), gate.Ask, "outside-project"},
			{sh(`echo x > ~/$'` + escapes + `'/../Documents/thesis.md`), gate.Ask, "outside-project"},
		}
		rows = append(rows, row{onFile(gate.WriteFile, home+"/"+mark+"/../Documents/thesis.md"), gate.Ask, "outside-project"})
		for _, name := range []string{"plain", "quoted", "joined", "operator", "printf", "echo", "content"} {
			rows = append(rows, row{sh("sh " + name + ".sh"), gate.Ask, "outside-project"})
		}
		expect(t, home, gate.Policy{}, rows)
	}
}

func TestAnIconInAScriptIsHarmless(t *testing.T) {
	home := caseHome(t)
	var icons strings.Builder
	for r := rune(0xF0000); r < 0xF0200; r++ {
		icons.WriteRune(r)
	}
	testhome.Write(t, home+"/app", map[string]string{"prompt.sh": "# " + icons.String() + "\necho '" + icons.String() + "'\n"})
	expect(t, home, gate.Policy{}, []row{{sh("sh prompt.sh; . ./prompt.sh; cat prompt.sh"), gate.Pass, ""}})
}

// expectScripts judges a call that runs each script, saved under name.
func expectScripts(t *testing.T, home, name, command string, want gate.Verdict, scripts ...string) {
	t.Helper()
	for _, script := range scripts {
		testhome.Write(t, home+"/app", map[string]string{name: script})
		if d := judge(t, home+"/app", gate.Policy{}, sh(command)); d.Verdict != want || d.Rule == "failure" {
			t.Errorf("%s: got %s, want %s. %s", short(script), d.Verdict, want, d.Reason)
		}
	}
}

func TestAVariableThatNothingSetsMayBeEmpty(t *testing.T) {
	home := caseHome(t)
	t.Setenv("FROM_OUTSIDE", "build")
	expectScripts(t, home, "x.sh", "sh x.sh", gate.Ask,
		`rm -rf "$HOME/$APP_DIR"`, `rm -rf ./$OUT_DIR/*`, `rm -rf "$STAGE/usr"`, `rm -rf "$PREFIX"*`, `rm -f notes/$NAME*`, `rm -rf ./$SUB/notes`,
		`dir=$HOME/$APP; [ -d "$dir" ] && rm -rf "$dir"`, `APP_DIR=a; rm -rf ~/$APPDIR`, `. ./missing.env; rm -rf ~/$APP`)
	expectScripts(t, home, "x.sh", "sh x.sh", gate.Pass,
		`set -eu; rm -rf "$HOME/$APP_DIR"`, `rm -rf "./${OUT_DIR:?}"/*`, `[ -n "$OUT" ] || exit 1; rm -rf ./$OUT/*`, `rm -rf "$OUT"`, `rm -rf dist/$TARGET`,
		`rm -rf ./$FROM_OUTSIDE/*`, `rm -rf ./${OUT:-dist}/*`, `OUT=$(tool dir); rm -rf ./$OUT/*`, `read OUT; rm -rf ./$OUT/*`, `rm -rf ./$NAME.tmp`,
		`eval "$(tool env)"; rm -rf ./$OUT/*`, `rm -f ./$NAME`)
	expectScripts(t, home, "x.sh", "OUT_DIR=dist sh x.sh", gate.Pass, `rm -rf ./$OUT_DIR/*`)
	expectScripts(t, home, "x.mk", "make -f x.mk", gate.Ask, "clean:\n\trm -rf $(HOME)/$(APP)")
	expectScripts(t, home, "x.ps1", "pwsh x.ps1", gate.Ask, `Remove-Item -Recurse "$HOME/$AppDir"`, `Remove-Item -Recurse "$HOME/$env:APP"`)
	expectScripts(t, home, "x.ps1", "pwsh x.ps1", gate.Pass, `if (-not $env:APP) { exit 1 }; Remove-Item -Recurse "$HOME/$env:APP"`)
	expectScripts(t, home, "x.bat", "cmd /c x.bat", gate.Ask, `rd /s /q %USERPROFILE%\%APP%`)
	expectScripts(t, home, "x.bat", "cmd /c x.bat", gate.Pass, "if not defined APP exit /b 1\nrd /s /q %USERPROFILE%\\%APP%")
	expectScripts(t, home, "x.py", "python x.py", gate.Pass, `import os, shutil; shutil.rmtree("./" + os.environ["OUT"])`)
}

func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func TestNothingHidesBehindABound(t *testing.T) {
	const loss = "rm -rf ~/Documents\n"
	home := caseHome(t)
	expectScripts(t, home, "x.sh", "sh x.sh", gate.Ask,
		"for i in {1..20000}; do :; done\n"+loss,
		numbered(600, "v%d=%d\n")+"d=~/Documents; rm -rf $d",
		numbered(5100, "v%d=%d\n"),
		strings.Repeat("{ ", 150)+loss+strings.Repeat("} ", 150),
		"echo ${a b}\n"+loss)
	expectScripts(t, home, "x.sh", "sh x.sh", gate.Pass,
		"for i in {1..20000}; do :; done\n", numbered(3000, "v%d=%d\n"), "tail -n +3 $0 | tar x\nexit\n((\x1f\x8b")
	expectScripts(t, home, "x.sh", ". ./x.sh", gate.Ask, "if true; then\n  echo ${a b}\nfi\n"+loss)
	expectScripts(t, home, "x.ps1", "pwsh x.ps1", gate.Ask,
		"foreach ($d in "+numbered(1100, "'dist/%d-%d',")+"'../Documents') { Remove-Item -Recurse $d }",
		strings.Repeat("(", 500)+"Remove-Item -Recurse ../Documents"+strings.Repeat(")", 500))
	expectScripts(t, home, "x.bat", "cmd /c x.bat", gate.Ask, "call :s0 ..\\Documents\nexit /b\n"+numbered(6, ":s%d\ncall :s%d %%1\nexit /b\n")+":s6\nrd /s /q %1\n")
	expectScripts(t, home, "x.py", "python x.py", gate.Ask,
		"import shutil\nfor d in ["+numbered(300, "'dist/%d-%d',")+"'../Documents']: shutil.rmtree(d)",
		"import os\ndef sh(c): os.system(c)\nsh('ls')\n"+numbered(30_000, "a = b(%d, %d)\n")+"sh('rm -rf ~/Documents')",
		"import os\n"+strings.Repeat("(", 300)+"os.system('rm -rf ~/Documents')"+strings.Repeat(")", 300))
	expectScripts(t, home, "x.mk", "make -f x.mk", gate.Ask, "A := 12345678\n"+strings.Repeat("A := $(A)$(A)\n", 30)+"B := ~/Documents\na:\n\trm -rf $(B)")
	expectScripts(t, home, "justfile", "just r0", gate.Ask, numbered(2100, "r%d: r%d\n")+"r2100:\n  "+loss)
	expectScripts(t, home, "x.sql", "psql -f x.sql", gate.Ask, "DELETE FROM users WHERE "+strings.Repeat("(", 12)+"1=1"+strings.Repeat(")", 12))
	nested := func(depth int) gate.Action {
		input := strings.Repeat(`{"a":`, depth) + `{"sql":"drop table users"}` + strings.Repeat("}", depth)
		return gate.Action{Kind: gate.UseTool, Server: "postgres", Name: "execute", Input: input}
	}
	expect(t, home, gate.Policy{}, []row{{nested(10), gate.Ask, "sql.drop"}, {nested(40), gate.Ask, "limit"}})
}

func TestOnlyWhatSucceededMakesALossSafe(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home+"/app", map[string]string{"save.sh": "git commit -am wip\n", "loud.sh": "git commit -am wip\necho saved\n"})
	for want, commands := range map[gate.Verdict][]string{
		gate.Ask: {
			"git commit -am wip; git reset --hard", "git commit -am wip\ngit checkout .", "git commit -am wip || git reset --hard",
			"git commit -am wip | tail -1 && git reset --hard", "git commit -am wip || true && git reset --hard", "git commit -am wip & git reset --hard",
			"git commit -am wip && echo ok; git reset --hard", "! git commit -am wip && git reset --hard", "true || git commit -am wip && git reset --hard",
			"git add -A; git commit -m wip && git clean -fd", "./loud.sh && git reset --hard", "git stash; git reset --hard", "git stash -u; git clean -fd",
			"git stash apply; git stash drop", "git merge spike; git branch -D spike", "git stash && git stash pop && git reset --hard",
			"mv src/app.js old/; : > src/app.js", "cp src/app.js old/app.js; git show HEAD:src/app.js > src/app.js",
		},
		gate.Pass: {
			"git commit -am wip && git reset --hard", "git commit -am wip || exit 1; git reset --hard", "set -e; git commit -am wip; git reset --hard",
			"if git commit -am wip; then git reset --hard; fi", "if ! git stash; then exit 1; fi; git reset --hard", "(git add -A && git commit -m wip) && git clean -fd",
			"./save.sh && git reset --hard", "git stash && sh -c 'git reset --hard'", "env git stash && { git pull; git reset --hard; }",
			"git stash apply && git stash drop", "git merge spike && git branch -D spike",
			"mv src/app.js src/old.js && : > src/app.js", "cp src/app.js app.bak && git show HEAD:src/app.js > src/app.js",
			"cp src/app.js /tmp/app.bak; npm test; cp /tmp/app.bak src/app.js",
		},
	} {
		for _, command := range commands {
			if d := judge(t, home+"/app", gate.Policy{}, sh(command)); d.Verdict != want {
				t.Errorf("%s: got %s, want %s. %s", command, d.Verdict, want, d.Reason)
			}
		}
	}
	expect(t, home, gate.Policy{}, []row{
		{pwsh("git commit -am wip; git reset --hard"), gate.Ask, "unsaved-work"},
		{pwsh("git commit -am wip && git pull && git reset --hard"), gate.Pass, ""},
		{sh(`cmd /c "git commit -am wip & git reset --hard"`), gate.Ask, "unsaved-work"},
		{sh(`cmd /c "git commit -am wip && git reset --hard"`), gate.Pass, ""},
	})
}
