package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"strings"
	"time"

	"github.com/denisbrodbeck/machineid"

	"agentgate/gate"
	"agentgate/internal/sys/wire"
)

const maxField = 500 // Pushary's limit for question, context and body

func (p *Pushary) notify(ctx context.Context, q gate.Question) error {
	ctx, cancel := briefly(ctx, 5*time.Second)
	defer cancel()
	arguments := identity(q)
	arguments["title"], arguments["body"] = "Agent needs approval", q.Shortened(maxField).Text
	return p.server.callTool(ctx, "send_notification", arguments, new(any), 0)
}

// askArguments are built once, so that every retry carries the same requestId.
// With an ending, they record a call that needed no question.
func askArguments(q gate.Question, wait time.Duration, live status, ending wire.Ending) map[string]any {
	lead := "Allow this call?\n\n"
	if q.Kind == gate.RunCommand {
		lead = "Allow this command?\n\n"
	}
	arguments := identity(q)
	arguments["question"] = lead + q.Shortened(maxField-len(lead)).Text
	arguments["context"] = clip(strings.Join(consequences(q), "\n"), maxField)
	arguments["type"], arguments["wait"] = "confirm", false
	arguments["toolName"], arguments["actionBody"] = toolName(q), q.Text
	arguments["requestId"] = wire.NewUUID()
	arguments["waitEndsAt"] = time.Now().Add(wait).UTC().Format("2006-01-02T15:04:05.000Z")
	if !live.watchable { // Pushary itself
		return arguments
	}
	more := map[string]any{
		"project": q.Project, "tool": q.Tool, "undo": q.Undo, "cut": q.Cut,
		"marks": append([]gate.Span{}, q.Marks...), "stakes": append([]string{}, q.Stakes...),
	}
	if live.tellsEndings() {
		more["repo"], more["branch"], more["folder"] = q.Repository, q.Branch, q.Folder
		more["files"], more["moreFiles"] = append([]string{}, q.Files...), q.MoreFiles
		more["rule"], more["level"], more["target"] = q.Rule, q.Level, q.Target
		if q.NeedsOther {
			more[wire.NeedsOther] = true
		}
		if ending.Status == "" {
			more["scopes"] = append([]gate.Scope{}, q.Scopes...)
			more["waitMs"] = max(wait.Milliseconds(), 1) // a length, which no clock can disagree with
		} else {
			more["ending"] = ending
		}
	}
	arguments["gate"] = more
	return arguments
}

func identity(q gate.Question) map[string]any {
	arguments := map[string]any{"agentName": q.Label(), "machineId": machineID()}
	if q.Session != "" {
		arguments["sessionId"] = q.Session
	}
	return arguments
}

// consequences gives the lines that go with the call where there is only plain text.
func consequences(q gate.Question) (lines []string) {
	if q.Cut {
		lines = append(lines, "Only part of the call is shown.")
	}
	for _, stake := range q.Stakes {
		lines = append(lines, "• "+stake)
	}
	if q.Undo != "" {
		lines = append(lines, q.Undo)
	}
	if q.Branch != "" {
		lines = append(lines, "In "+q.Repository+", on "+q.Branch+".")
	}
	return lines
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}

// machineID returns 8 digits that tell machines apart and cannot be traced back to one.
func machineID() string {
	id, _ := machineid.ProtectedID("gate")
	host, _ := os.Hostname() // containers have no id of their own, or share one
	sum := sha256.Sum256([]byte(id + host))
	return hex.EncodeToString(sum[:4])
}

// toolName gives the name that Pushary's rules use, which is Claude Code's.
func toolName(q gate.Question) string {
	switch q.Kind {
	case gate.RunCommand:
		return "Bash"
	case gate.ReadFile:
		return "Read"
	case gate.WriteFile:
		return "Write"
	case gate.EditFile:
		return "Edit"
	case gate.FetchURL:
		return "WebFetch"
	default:
		return q.Tool
	}
}
