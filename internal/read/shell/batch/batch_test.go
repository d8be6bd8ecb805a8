package batch

import (
	"strings"
	"testing"

	"agentgate/internal/testkit/shelltest"
)

// lines pairs each command line with what must reach the System, as shelltest.Follow spells it.
func lines() [][2]string {
	return [][2]string{
		{`git a & git b && git c || git d | more`, `git|a ; git|b ; git|c ; git|d ; more`},
		{`@g^it "a & b" c^&d`, `git|a & b|c&d`},
		{`RMDIR/S/Q "C:\a b\" \x`, `rd|/S|/Q|C:/a b/|C:/x`},
		{`del %userprofile%\a,%unset%`, `del|C:/Users/dev/a|$UNSET`},
		{`echo rd /s x>out 2>&1`, `> out rd /s x`},
		{`(echo a) >>"b c"`, `>> b c a`},
		{`sort <a`, `< a ; sort`},
		{`type a`, `Get-Content|-Path|a`},
		{`rem git a & git b`, ``},
		{"set \"p=abc\"\r\ngit %p% %P:~1,1% %p:b=x%", `git|abc|b|axc`},
		{`set pp=a& git %pp% !pp!`, `git|$PP|a`},
		{`set p=a& call git %^p%`, `git|a`},
		{`if not exist "a b" (git a) else git b`, `git|a ; git|b`},
		{`if "%x%"=="1" git a`, `git|a`},
		{`if /i %x% equ 1 git a`, `git|a`},
		{"if errorlevel 1 (\n  git a\n) else (\n  git b\n)", `git|a ; git|b`},
		{"git a ^\n b", `git|a|b`},
		{`for %f in (a.x "b c") do git "%~nf"`, `git|a ; git|b c`},
		{`for /d /r . %d in (bin) do @if exist "%d" rd /s "%d"`, `rd|/s|C:/app/**/bin`},
		{`for /f "delims=" %i in ('git ls') do del %i`, `git|ls ; del|$(git)`},
		{`cd /d src & git a`, `git|a in C:/app/src`},
		{`cd gone & git a`, `git|a ; git|a in C:/app/gone`},
		{`cd gone && git a`, `git|a in C:/app/gone`},
		{`pushd src & popd & git a`, `git|a`},
		{`start "title" /b /wait git a`, `git|a`},
		{`call build.bat x`, `source build.bat ; build.bat|x`},
		{`powershell -c "echo \"a b\""`, `powershell|-c|echo "a b"`},
	}
}

func TestRead(t *testing.T) {
	for _, c := range lines() {
		if got, err := shelltest.Follow(Read, c[0]); got != c[1] || err != nil {
			t.Errorf("%s\n got %s (%v)\nwant %s", c[0], got, err, c[1])
		}
	}
}

func TestBatchFile(t *testing.T) {
	script := "@echo off\r\n:: git no\r\nfor %%f in (%1) do git %%f\r\ncall :clean \"%~dp0out\"\r\n:clean\r\nrd /s %~1\r\ngoto :eof\r\n"
	want := "git|a ; rd|/s|C:/app/tools/out ; rd|/s|a"
	if got, err := shelltest.Follow(Read, script, "tools/build.bat", "a"); got != want || err != nil {
		t.Errorf("got %s (%v)\nwant %s", got, err, want)
	}
}

func TestLimits(t *testing.T) {
	for _, script := range []string{
		"(git a",
		strings.Repeat("(", 100_000),
		strings.Repeat("call ", 1000),
		"set a=xx\n" + strings.Repeat("set a=%a%%a%\n", 60),
		strings.Repeat("for %a in (1 2 3 4 5 6 7 8 9) do ", 9) + "rem",
	} {
		if _, err := shelltest.Follow(Read, script); err == nil {
			t.Errorf("%.40s: no problem was reported", script)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range lines() {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, name := range []string{"cmd", "a.bat"} {
			shelltest.CheckAnyScript(t, Read, script, "", name)
		}
	})
}
