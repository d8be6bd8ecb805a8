package server

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
)

func outright(pattern string) object {
	return object{"tool": pattern, "mode": "push_only", "timeoutSeconds": 0, "timeoutAction": "approve"}
}

func atTheDesk(pattern string) object {
	return object{"tool": pattern, "mode": "terminal_only", "timeoutSeconds": 45, "timeoutAction": "escalate"}
}

// setRules replaces the policy's rules, as another device would.
func (f *fixture) setRules(rules ...object) {
	policy := must(f.store.Policy(f.t.Context()))
	policy.Rules = nil
	if err := json.Unmarshal(must(json.Marshal(rules)), &policy.Rules); err != nil {
		f.t.Fatal(err)
	}
	must(f.store.SetPolicy(f.t.Context(), policy))
}

func (f *fixture) savedPatterns(want ...string) {
	f.t.Helper()
	var got []string
	for _, rule := range must(f.store.Policy(f.t.Context())).Rules {
		got = append(got, rule.Tool)
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("the rules are %q, want %q", got, want)
	}
}

const lastRule = ".rules > li:last-child "

func (b *tab) addRule(pattern, mode string) {
	b.t.Helper()
	b.press("Add rule")
	b.write(lastRule+"[name=pattern]", pattern)
	b.choose(lastRule+"[name=mode]", mode)
}

func (b *tab) savePolicy() {
	b.t.Helper()
	b.eval(`$("#toast").replaceChildren()`)
	b.press("Save policy")
	b.shows("#toast", "Policy saved")
	b.until(`$(".saving").hidden`)
}

func TestPageShowsWhatThePolicyWillDo(t *testing.T) {
	b := openApp(start(t))
	b.press("Policy")
	b.choose(".defaults [name=action]", "deny")
	b.write(".defaults [name=timeoutSeconds]", "30")
	b.shows(".defaults .forecast", "30", "denied")
	b.write(".defaults [name=timeoutSeconds]", "90")
	b.shows(".defaults .warning", "the desk is asked instead")

	t.Log("the override shows the fields that it brings into play, and no approval left over from another mode")
	b.write(".defaults [name=timeoutSeconds]", "30")
	b.choose(".defaults [name=action]", "approve")
	b.choose(".defaults [name=mode]", "terminal_only")
	b.until(`!$(".defaults [name=action]").checkVisibility() && !/approv/i.test(text(".defaults .forecast"))`)
	b.choose("[name=override]", "push_only")
	b.until(`$(".defaults [name=action]").checkVisibility()`)
	b.holds(".defaults [name=action]", "escalate")
	b.shows(".defaults .forecast", "While the override is set", "If nobody answers, the desk is asked.")
}

func TestPageWarnsOfRulesThatMatchNothing(t *testing.T) {
	b := openApp(start(t))
	b.press("Policy")
	b.addRule("", "terminal_only")
	for _, pattern := range []string{"terraform", "bash(git push:*)", "Bash(sudo rm:*)"} {
		b.write(lastRule+"[name=pattern]", pattern)
		b.counts(".rules .warning", 1)
		b.write(lastRule+"[name=pattern]", "Bash(git push:*)")
		b.counts(".rules .warning", 0)
	}
	b.write("[name=command]", "git push --force origin feature/x")
	b.shows(".trial", "matches Bash(git push:*)", "desk")
	b.write(lastRule+"[name=pattern]", "Bash(git push *)")
	b.shows(".trial", "matches no rule")

	b.write(lastRule+"[name=pattern]", "git push")
	b.press("Save policy")
	b.shows("form > .problem", "Rule 1: write the pattern as")
}

func TestPagePolicyEditsSurvive(t *testing.T) {
	f := start(t)
	const stale, theirs, mine = "Bash(npm publish:*)", "Bash(kubectl:*)", "Bash(git push:*)"
	f.setRules(outright(stale))
	b := openApp(f)
	b.press("Policy")
	b.addRule(mine, "terminal_only")
	b.press("Devices")
	b.sees("Your policy edits are kept")
	b.do(chromedp.Reload())
	b.press("Policy")
	b.holds(lastRule+"[name=pattern]", mine)
	b.sees("Not saved yet")

	t.Log("a conflict does not bring back the approval that the other device removed")
	slow, release := delay()
	defer release()
	b.net.spoil("PUT /api/v1/policy", slow)
	b.press("Save policy")
	f.setRules(atTheDesk(theirs))
	release()
	b.shows(".saving", "The policy was changed elsewhere")
	b.becomes(`$$("[name=pattern]").map((input) => input.value)`, theirs+","+mine)

	t.Log("a save whose reply is lost")
	b.addRule("Read", "terminal_only")
	b.net.spoil("PUT /api/v1/policy", loseReply)
	b.savePolicy()
	f.savedPatterns(theirs, mine, "Read")

	t.Log("a save that never arrives")
	b.net.spoil("PUT /api/v1/policy", answer500)
	b.press("Remove", "Save policy")
	b.shows("form > .problem", "500")
	b.net.mend()
	b.savePolicy()
	f.savedPatterns(mine, "Read")
}
