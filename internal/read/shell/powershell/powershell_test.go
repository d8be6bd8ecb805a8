package powershell

import (
	"slices"
	"strings"
	"testing"

	"agentgate/internal/effect/gap"
	"agentgate/internal/testkit/shelltest"
)

// scripts pairs each script with what must reach the System, as shelltest.Follow spells it.
func scripts() [][2]string {
	return [][2]string{
		// Quoting and words.
		{`git commit -m 'it''s' "a ""b"" ` + "`$c" + `"`, `git|commit|-m|it's|a "b" $c`},
		{"g`it  st`\"atus # rm x", `git|st"atus`},
		{"git `\n  status <# rm x #> -s", `git|status|-s`},
		{"git “status” –s", `git|status|-s`},
		{"git status\r\ngit log\r\n", `git|status ; git|log`},
		{"git x @'\n$(rm y)\n'@", `git|x|$(rm y)`},
		{"git x @\"\n$(whoami)!\n\"@", `whoami ; git|x|$(whoami)!`},
		{`mvn -Da.b=c --x="d e" @scope/name`, `mvn|-Da.b=c|--x=d e|@scope/name`},
		{`icacls --% %USERPROFILE% "a b" ;x`, `icacls|C:/Users/dev|a b|;x`},
		{`cmd /c "rd \"C:\a b\""`, `cmd|/c|rd \|C:\a|b\`},
		{`7z x .\a.zip`, `7z|x|./a.zip`},
		{`rg 'a\.b|c'`, `rg|a\.b|c`},
		{`ls @(calc.exe)`, `calc.exe ; Get-ChildItem|-Path|$(calc.exe)`},

		// Aliases and parameters.
		{`ri -r -fo C:\`, `Remove-Item|-Recurse|-Force|-Path|C:/`},
		{`DEL a,b -ea 0`, `Remove-Item|-ErrorAction|0|-Path|a|-Path|b`},
		{`Remove-Item -LiteralPath:~\x -Recurse:$false -wh`, `Remove-Item|-Path|C:/Users/dev/x|-WhatIf`},
		{`Remove-Item x -WhatIf:$dry`, `Remove-Item|-Path|x`},
		{`$o = @{Path='x'; Recurse=$true}; $o.Force = $true; rm @o`, `Remove-Item|-Path|x|-Recurse|-Force`},
		{`Microsoft.PowerShell.Management\Remove-Item \x`, `Remove-Item|-Path|C:/x`},
		{`rm -rf x`, `rm|-rf|x`},
		{`rmdir /s /q x`, `cmd|/c|rmdir|/s|/q|x`},
		{`curl -s u; curl -Uri u`, `curl|-s|u ; Invoke-WebRequest|-Uri|u`},
		{`sal z ri; z x`, `Remove-Item|-Path|x`},

		// Values.
		{`$a = 'x'; echo "$a/${a}$($a)" > $env:TEMP\o`, `> C:/Temp/o x/xx`},
		{`$home = 'x'; git $home $unset`, `git|C:/Users/dev|$unset`},
		{`& ('g{1}{0}' -f 't','i') (('a','b') -join '-') ('xy' -replace 'x','z') 'AB'.ToLower()`, `git|a-b|zy|ab`},
		{`& (-join [char[]](103,105,116)) (-join 'ba'[1..0])`, `git|ab`},
		{`$a, $b = 'x y' -split ' '; git $b (Join-Path a b c) (Split-Path C:\a\b)`, `git|y|a/b/c|C:/a`},
		{`iex ([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('Z2l0IGxvZw==')))`, `git|log`},

		// Control.
		{`if (Test-Path a) { $p = 'x' } else { $p = 'y' }; git $p`, `Test-Path|-Path|a ; git|x ; git|y`},
		{`if (!(Test-Path a)) { cp b a } else { cp c a }`, `Test-Path|-Path|a ; Copy-Item|-Path|b|-Destination|a|-NoClobber ; Copy-Item|-Path|c|-Destination|a`},
		{`if ($false) { git a } elseif ('a' -eq 'A') { git b } else { git c }`, `git|b`},
		{`foreach ($x in 'a','b') { git $x }; 1..2 | % { git $_ }`, `git|a ; git|b ; git|1 ; git|2`},
		{`$p = 'a'; while ($go) { git $p; $p = 'b' }`, `git|a ; git|b`},
		{`try { git a; throw 'x' } catch { git b } finally { git c }`, `git|a ; git|b ; git|c`},
		{`switch ($x) { 1 { git a } default { git b } }`, `git|a ; git|b`},
		{`function f($p, [switch]$all) { $v = 1; git $p $args; return; git no }; f a b -all; git $v`, `git|a|b ; git|$v`},
		{`function f { param([Parameter(ValueFromPipeline)]$p) process { git $p } }; 'a','b' | f`, `git|a ; git|b`},
		{`function f { ri x }; f -WhatIf`, `Remove-Item|-Path|x`},
		{`function f { [CmdletBinding(SupportsShouldProcess)]param() ri x }; f -WhatIf`, `Remove-Item|-Path|x|-WhatIf`},
		{`function ri {}; ri x -ev '-WhatIf'`, `Remove-Item|-ErrorVariable:-WhatIf|-Path|x`},
		{`$none = @(); if ($none) { git a }; $none | % { git b }`, `git|a ; git|b`},
		{`trap { continue }; throw; git a`, `git|a`},
		{`try { $p = 'x'; cd src; return } catch { git $p }`, `git|x in C:/app/src ; git|x`},
		{`function f { f; git a }; f`, `git|a`},
		{`function f { git a }; $b = { git b }`, ``},
		{`Measure-Command { git a }`, `git|a ; Measure-Command`},
		{`class A { [void] Go() { git a } }`, `git|a`},
		{`cd src; git a`, `git|a in C:/app/src`},
		{`cd gone; git a`, `git|a in C:/app/gone ; git|a`},
		{`cd gone && git a`, `git|a in C:/app/gone`},
		{`pushd src; popd; git a`, `git|a`},

		// Pipelines of files.
		{`gci -r -Filter *.log | rm`, `Get-ChildItem|-Recurse|-Filter|*.log ; Remove-Item|-Path|C:/app/**/*.log`},
		{`ls | ? Name -in a,b | % { rm $_.FullName }`, `Get-ChildItem ; Remove-Item|-Path|C:/app/a ; Remove-Item|-Path|C:/app/b`},
		{`ls | ? { $_.Name -match '\.(a|b)$' } | rm`, `Get-ChildItem ; Remove-Item|-Path|C:/app/*.a ; Remove-Item|-Path|C:/app/*.b`},
		{`ls | ? { $_.Name -ne 'a' } | % Delete`, `Get-ChildItem ; Remove-Item|-Path|C:/app/?*`},
		{`ps node | kill; ps | kill`, `Get-Process|-Name|node ; Stop-Process|-Name|node ; Get-Process ; Stop-Process|-Name|*`},

		// .NET.
		{`[IO.Directory]::Delete("$HOME\x", $true)`, `Remove-Item|-Path|C:/Users/dev/x|-Recurse`},
		{`(New-Object Net.WebClient).DownloadFile('u', 'a\b')`, `Invoke-WebRequest|-Uri|u|-OutFile|a/b`},
	}
}

func TestRead(t *testing.T) {
	for _, c := range scripts() {
		if got, err := shelltest.Follow(Read, c[0]); got != c[1] || err != nil {
			t.Errorf("%s\n got %s (%v)\nwant %s", c[0], got, err, c[1])
		}
	}
}

func TestErrorKeepsEarlierStatements(t *testing.T) {
	for _, broken := range []string{`"open`, `if (1) {`, `git (`, `}`, `@'x`, `<# x`, `$a = `, `git < x`} {
		if got, err := shelltest.Follow(Read, "git a\n"+broken); got != "git|a" || err == nil {
			t.Errorf("%s: got %q, %v", broken, got, err)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, script := range []string{
		strings.Repeat("(", 100_000),
		strings.Repeat(`"$(`, 100_000),
		"$a = 'x'" + strings.Repeat("; $a = $a + $a", 60),
		"$a = 1,2" + strings.Repeat("; $a = $a,$a", 60),
		"'x' * 2000000000",
		strings.Repeat("1..100 | % {", 6) + "git a" + strings.Repeat("}", 6),
		"$c = 'iex $c'; iex $c",
	} {
		if _, err := shelltest.Follow(Read, script); err == nil {
			t.Errorf("%.40s: no limit was reported", script)
		}
	}
}

func TestResembles(t *testing.T) {
	yes := []string{`Remove-Item x`, `cd a; get-childitem`, `echo "$env:PATH"`, `$x = Get-Foo`, `rm x -Recurse`, `[IO.File]::Delete('x')`, `(Get-Item x).Length`, `rmdir /s /q x`}
	no := []string{
		``, `ls -la`, `echo "Remove-Item x"`, `grep '$env:x' a`, `pwsh -c 'Get-Item x'`, `update-alternatives --list`, `add-apt-repository x`,
		"cat <<E\nGet-Item\nE", `ls # ; Get-Item`, `echo Get-Item`, `echo $env:/x`, `rmdir /srv/x`,
	}
	for _, line := range slices.Concat(yes, no) {
		if Resembles(line) != slices.Contains(yes, line) {
			t.Errorf("Resembles(%q) = %v", line, Resembles(line))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range scripts() {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, script string) {
		script = plainText(gap.Inert(script))
		quoted := "'" + strings.ReplaceAll(script, "'", "''") + "'"
		if strings.Contains(script, `\`) {
			quoted = "" // an argument that may be a path reaches the catalogue with slashes
		}
		shelltest.CheckAnyScript(t, Read, script, quoted)
		if line := "echo '" + strings.ReplaceAll(script, "'", "") + "'"; Resembles(line) {
			t.Errorf("%q is taken for PowerShell", line)
		}
	})
}
