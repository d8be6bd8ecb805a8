package testhome

import (
	"fmt"
	"strings"
)

// Settings returns a config with that many rules and targets, none of which stops an ordinary call.
// Most rules are such as gate check offers, spread over ten projects.
func Settings(rules, targets int) string {
	shapes := []string{
		`{ verdict = "allow", command = "terraform apply -target module.m%[1]d $$", rule = "terraform.apply", project = "~/work/p%[2]d" }`,
		`{ verdict = "allow", command = "npm run release-%[1]d $$", rule = "npm.publish", project = "~/app" }`,
		`{ verdict = "allow", command = "kubectl delete pod job-%[1]d $$", rule = "kubectl.delete", target = "dev/web", project = "~/work/p%[2]d" }`,
		`{ verdict = "allow", command = "git push origin release-%[1]d $$", rule = "git.push-trunk", project = "~/app" }`,
		`{ verdict = "ask", command = "npm install package-%[1]d" }`,
		`{ verdict = "deny", command = "tool%[1]d purge", reason = "Ask the platform team." }`,
		`{ verdict = "deny", path = "private/team-%[1]d" }`,
		`{ verdict = "deny", tool = "mcp__server%[1]d__*" }`,
	}
	var text strings.Builder
	text.WriteString("rules = [\n")
	for i := range rules {
		fmt.Fprintf(&text, "  "+shapes[i%len(shapes)]+",\n", i, i%9)
	}
	text.WriteString("]\n\n[targets]\nproduction = [\n")
	for i := range targets {
		fmt.Fprintf(&text, "  \"db%d.corp.example\",\n", i)
	}
	return text.String() + "]\n"
}
