package ledger

import (
	"strings"

	"agentgate/internal/effect"
)

// IsRemote reports whether the finding is a push, or a change to another system or to a service.
func (f Finding) IsRemote() bool {
	kind := effect.Kind(f.Effect)
	isPush := kind == effect.Git && strings.HasPrefix(f.Rule, "git.push")
	return isPush || kind == effect.Change
}
