package argv_test

import (
	"strings"
	"testing"

	"agentgate/internal/catalog/argv"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		syntax     argv.Syntax
		args, want string // a doubtful operand ends in "?"
	}{
		{argv.Syntax{Values: "-o --out"}, "-rfo x a -oy --out z --out=w -", "-r -f -o=x -o=y --out=z --out=w | a -"},
		{argv.Syntax{Values: "-d"}, "-d= -d", "-d== -d |"},
		{argv.Syntax{}, "-v a -- -b", "-v | a? -b"},
		{argv.Syntax{Optional: "-p"}, "-psecret -p db", "-p=secret -p | db?"},
		{argv.Syntax{InOrder: true}, "-i rm -rf -- x", "-i | rm? -rf -- x"},
		{argv.Syntax{Values: "--source", Abbrev: true}, "--sou a --s b", "--sou=a --s | b?"},
		{argv.Syntax{Values: "--var", Style: argv.Long}, "-var a=b -force", "-var=a=b -force |"},
		{argv.Syntax{Values: "/tn", Style: argv.Windows}, "/TN a /f:C:/x /c/Users", "/TN=a /f=C:/x | /c/Users"},
	} {
		args := c.syntax.Parse(strings.Fields(c.args))
		var got []string
		for _, option := range args.Options {
			got = append(got, option.Name+map[bool]string{true: "="}[option.HasValue]+option.Value)
		}
		got = append(got, "|")
		for _, operand := range args.Operands {
			got = append(got, operand.Text+map[bool]string{true: "?"}[operand.Doubtful])
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %s", c.args, got)
		}
	}
}

func TestTheLastWordOnAnOptionCounts(t *testing.T) {
	for args, want := range map[string]bool{
		"-fn": true, "--dry-run=client": true, "--no-dry-run -n": true, "-n --no-verify": true,
		"": false, "-- -n": false, "-n --dry-run=none": false, "--dry-run=FALSE": false, "-n --no-dry-run": false,
	} {
		if (argv.Syntax{}).Parse(strings.Fields(args)).Has("-n --dry-run") != want {
			t.Errorf("%q should be %v", args, want)
		}
	}
}
