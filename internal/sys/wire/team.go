package wire

import (
	"crypto/sha256"
	"fmt"
)

// The routes by which a machine, with its key, takes part in a team.
const (
	TeamPolicyPath = "/api/mcp/team-policy" // GET gives a TeamPolicy
	StatusPath     = "/api/mcp/status"      // PUT takes a MachineStatus
	EventsPath     = "/api/mcp/events"      // POST takes a Batch
)

// MaxTeamPolicy is the size in bytes of the largest team policy.
const MaxTeamPolicy = 64 << 10

// A TeamPolicy is one revision of a team's policy. The zero value says that there is none.
type TeamPolicy struct {
	Revision int64  `json:"revision"`
	TOML     string `json:"toml"`
}

// TeamPolicyTag is the name under which a policy's Tag travels.
//
// Every reply of /api/mcp/mode has it as a field, and a watcher's long poll ends
// when it changes. A machine that holds another tag fetches TeamPolicyPath. A
// watcher names the tag that it holds in its query, so one that names none is
// from before there were teams.
const TeamPolicyTag = "teamPolicy"

// Tag tells policies apart, even two that share a revision after a restore. It is empty for an empty policy.
func (p TeamPolicy) Tag() string {
	if p.TOML == "" {
		return ""
	}
	digest := sha256.Sum256([]byte(p.TOML))
	return fmt.Sprintf("%d-%x", p.Revision, digest[:8])
}

// NeedsOther is the field, in the "gate" argument of ask_user, that is true if
// the yes must come from someone other than the machine's owner.
const NeedsOther = "needsOther"

// An Answerer is who answered a question. Its fields are part of the result of wait_for_answer.
type Answerer struct {
	Person string `json:"person,omitempty"`
	// ByOther says that they do not own the machine. Without it, a yes to a question that NeedsOther counts for nothing.
	ByOther bool `json:"byOther,omitempty"`
}
