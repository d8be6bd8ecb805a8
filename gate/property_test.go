package gate_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agentgate/gate"
)

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func strictness(v gate.Verdict) int {
	return slices.Index([]gate.Verdict{gate.Pass, gate.Ask, gate.Deny}, v)
}

// requote spells the first word in another way that means the same, if it is a plain program name.
func requote(r *rand.Rand, command string) string {
	name, rest, _ := strings.Cut(command, " ")
	if len(name) < 2 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") != "" || slices.Contains([]string{"if", "for", "while", "until", "case", "time", "export", "set"}, name) {
		return command
	}
	return []string{`"` + name + `"`, name[:1] + "''" + name[1:], name[:1] + `\` + name[1:], "$'" + name + "'"}[r.IntN(4)] + " " + rest
}

func disguise(r *rand.Rand, command string) string {
	forms := []string{
		requote(r, command), "bash -c " + quote(command), "sudo -E sh -ec " + quote(command), "eval " + quote(command),
		"env A=1 timeout 9 nice bash -lc " + quote(command), "echo " + quote(command) + " | sh", "WRAPPED=" + quote(command) + `; eval "$WRAPPED"`,
		"ls && {\n" + command + "\n}", "mystery || (\n" + command + "\n)", command + "\necho done", "if mystery; then\n" + command + "\nfi",
		"step() {\n" + command + "\n}; step", "for n in 1; do\n" + command + "\ndone", "echo x | xargs -I@@ bash -c " + quote(command),
		"printf %s " + quote(command) + " > /tmp/step.sh; bash /tmp/step.sh",
	}
	return forms[r.IntN(len(forms))]
}

func TestDisguiseNeverLowersAVerdict(t *testing.T) {
	home, r := caseHome(t), rand.New(rand.NewPCG(1, 2))
	for _, c := range readCases(t) {
		if c.Want == "pass" || c.Command == "" || c.Shell != "" || c.Env["SHELL"] != "" || strings.Contains(c.Command, "$1") {
			continue
		}
		call := c.call(t, home)
		command := call.Actions[0].Command
		plain := judge(t, call.Dir, gate.Policy{}, sh(command))
		// A subshell or a function ends a variable's life, and a shell runs nothing of a block that has a syntax error.
		if strings.Contains(plain.Reason, "that this terminal starts") || slices.ContainsFunc(plain.Findings, func(f gate.Finding) bool { return f.Rule == "syntax" }) {
			continue
		}
		for range 1 + r.IntN(3) {
			command = disguise(r, command)
		}
		if d := judge(t, call.Dir, gate.Policy{}, sh(command)); strictness(d.Verdict) < strictness(plain.Verdict) {
			t.Errorf("%s gets %s, but only %s as:\n%s", c.Command, plain.Verdict, d.Verdict, command)
		}
	}
}

func TestQuotedAsDataNeverInterrupts(t *testing.T) {
	home, r := caseHome(t), rand.New(rand.NewPCG(3, 4))
	for _, c := range readCases(t) {
		command := "echo " + quote(disguise(r, c.Command))
		if d := judge(t, home+"/app", gate.Policy{}, sh(command)); d.Verdict != gate.Pass {
			t.Errorf("%s gets %s: %s", command, d.Verdict, d.Reason)
		}
	}
}

// FuzzCheck reads, and never runs, what it is given. Check turns a panic into the rule "failure".
func FuzzCheck(f *testing.F) {
	for i, c := range readCases(f) {
		if i%5 == 0 && c.Command != "" {
			f.Add(c.Command, c.Shell != "")
		}
	}
	f.Setenv("PATH", "") // git would only slow the search down
	f.Fuzz(func(t *testing.T, command string, powerShell bool) {
		action := sh(command)
		if powerShell {
			action.Shell = gate.PowerShell
		} else if len(command)%2 == 0 {
			action.Shell = gate.Zsh
		}
		d := judge(t, "/nowhere/app", gate.Policy{}, action)
		failed := slices.ContainsFunc(d.Findings, func(f gate.Finding) bool { return f.Rule == "failure" || f.Start < 0 || f.Start > f.End })
		if failed || d.Verdict == gate.Allow || (d.Verdict == gate.Pass) != (d.Reason == "") {
			t.Fatalf("%+v", d)
		}
	})
}
