package preview

import (
	"fmt"
	"slices"
	"strings"

	"agentgate/internal/sys/wire/policy"
)

// patternWarning says why a rule can match nothing, or less than it seems to.
func patternWarning(r policy.Rule) string {
	tool, pattern := r.Parts()
	if tool == "" || r.Tool == "*" {
		return ""
	}
	kinds := []string{Shell, "Read", "Write", "Edit", "WebFetch"}
	kind := slices.IndexFunc(kinds, func(name string) bool { return strings.EqualFold(name, tool) })
	switch {
	case kind >= 0 && kinds[kind] != tool:
		return fmt.Sprintf("This matches nothing, since letter case counts in a tool's name. Write %s.", kinds[kind]+r.Tool[len(tool):])
	case strings.Contains(tool, "*"):
		return "This matches nothing, since a tool's name takes no wildcard. Name each tool, or write * alone for every call."
	case tool == Shell && tool != r.Tool:
		return commandWarning(pattern)
	case tool != r.Tool:
		return fmt.Sprintf("This matches nothing, since only %s takes a pattern. Write %s alone for every call of that tool.", Shell, tool)
	case kind < 0 && !strings.HasPrefix(tool, "mcp"):
		return fmt.Sprintf("This matches only if an agent has a tool named %s. For a program of that name, write %s(%[1]s:*).", tool, Shell)
	}
	return ""
}

// commandWarning makes up a line that the pattern seems to describe, and tries it.
func commandWarning(pattern string) string {
	const filler = "x"
	start, isPrefix := strings.CutSuffix(pattern, ":*")
	line := strings.ReplaceAll(strings.ReplaceAll(start, "**", "*"), "*", filler)
	if isPrefix {
		line += " " + filler
	}
	seen := commands(line)
	only := policy.Policy{Rules: []policy.Rule{{Tool: Shell + "(" + pattern + ")"}}, TimeoutSeconds: new(1.0)}
	matched := slices.ContainsFunc(seen, func(command string) bool { return only.Match(Shell, command).Tool != "" })
	switch {
	case pattern == "":
		return "This matches nothing, since its pattern is empty. Write " + Shell + " alone for every command."
	case isPrefix && strings.Contains(start, "*"):
		return "Before a final :*, a star matches only a star. Use stars throughout, with ** at the end."
	case len(seen) > 0 && !matched:
		return fmt.Sprintf("This will not match as you expect. Rules see each command by itself, expanded, and without wrappers such as sudo: “%s” is seen as “%s”.",
			line, strings.Join(seen, "” and “"))
	case strings.HasSuffix(pattern, " *"):
		return fmt.Sprintf("A single * stops at a slash, so this misses an argument such as feature/x. For any arguments, write %s(%s:*).",
			Shell, strings.TrimSuffix(pattern, " *"))
	case pattern == "*":
		return "A single * stops at a slash, so this misses every command that has one. Write " + Shell + " alone for every command."
	}
	return ""
}

// actionWarning says why a rule's action will not be taken.
func actionWarning(r policy.Rule) string {
	plan := r.Plan("", true)
	decides := plan.Then == policy.Deny || plan.Then == policy.Approve
	approves := r.Outright() || plan.Then == policy.Approve
	switch {
	case approves && !coversCommands(r):
		return "This approves nothing, since a rule can approve only a shell command."
	case r.Outright() && !plan.Approves:
		return "This approves nothing. To approve without asking, a rule must name a program, as Bash(git push:*) does."
	case decides && plan.Wait >= policy.UsualWait:
		return fmt.Sprintf("A hook usually has under %.0f s, so this wait will not run out, and the desk is asked instead. Shorten it, or install Gate with a longer --wait.",
			policy.UsualWait.Seconds())
	}
	return ""
}
