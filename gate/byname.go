package gate

import (
	"slices"
	"strings"
)

// alwaysAsked is Finding.alwaysAsked, told from a rule's name.
func alwaysAsked(rule string) bool {
	return rule == "gate-files" || rule == "gate-keys" || strings.HasPrefix(rule, "gate.") ||
		slices.Contains([]string{"host-settings", "config", "catalogue", "limit", "syntax", "failure"}, rule)
}
