package approval

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/state"
	"agentgate/redact"
)

const (
	maxShown  = 4000
	maxStakes = 20
	maxScript = 16 << 20
	shortID   = 8
)

// A Call is a held call as the person is shown it, with secrets hidden.
type Call struct {
	Digest  string    `json:"digest"` // of the exact call, secrets included
	Agent   string    `json:"agent"`
	Dir     string    `json:"dir"`
	Text    string    `json:"text"`
	Scripts []Script  `json:"scripts,omitempty"`
	Stakes  []string  `json:"stakes,omitempty"`
	Undo    string    `json:"undo,omitempty"`
	Held    time.Time `json:"held"`
}

// A Script is a file that the call runs, as it was when the call was judged.
type Script struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
}

// Describe prepares a judged call for holding. The digest identifies it exactly.
func Describe(call gate.Call, digest string, d gate.Decision) Call {
	held := Call{Digest: digest, Agent: call.Agent, Dir: call.Dir, Text: cut(redact.String(spell(call))), Stakes: stakes(d), Undo: d.Undo}
	for _, path := range d.Scripts {
		held.Scripts = append(held.Scripts, Script{Path: path, Digest: fileDigest(path)})
	}
	return held
}

// stakes lists the risks, each command's first before any command's second,
// so that one with many targets cannot push another out of sight.
func stakes(d gate.Decision) (lines []string) {
	var first, further []gate.Finding
	named := map[string]bool{}
	for _, finding := range d.Findings {
		switch {
		case finding.Verdict != gate.Ask:
		case named[finding.Command]:
			further = append(further, finding)
		default:
			first, named[finding.Command] = append(first, finding), true
		}
	}
	risks := slices.Concat(first, further)
	for _, risk := range risks[:min(len(risks), maxStakes)] {
		lines = append(lines, cut(strings.TrimPrefix(redact.String(risk.Command)+": "+risk.Summary, ": ")))
	}
	switch {
	case len(risks) == 0:
		return []string{cut(d.Reason)}
	case len(risks) > maxStakes:
		return append(lines, fmt.Sprintf("and %d more risks, not shown", len(risks)-maxStakes))
	}
	return lines
}

// ID names the call. It covers what the person is shown, so that editing a held
// file to look harmless yields a release for nothing, and it covers the
// scripts, so that changing one voids the release.
func (c Call) ID() string {
	return digest(fmt.Sprintf("%q %q %q %q %q", c.Digest, c.Agent, c.Dir, c.Text, c.Scripts))
}

// ShortID is the start of ID, for people.
func (c Call) ShortID() string { return c.ID()[:shortID] }

func (c Call) changedScript() string {
	for _, script := range c.Scripts {
		if fileDigest(script.Path) != script.Digest {
			return redact.Visible(script.Path)
		}
	}
	return ""
}

// spell writes a call out, one action a line.
func spell(call gate.Call) string {
	var lines []string
	for _, a := range call.Actions {
		line := string(a.Kind) + " " + cmp.Or(a.Path, a.URL, a.Query)
		switch {
		case a.Kind == gate.RunCommand && a.Dir != "":
			line = "(in " + a.Dir + ") " + a.Command
		case a.Kind == gate.RunCommand:
			line = a.Command
		case a.Kind == gate.UseTool:
			line = a.Name + " " + a.Input
		case a.Content != "":
			line += ":\n" + strings.TrimSuffix(a.Content, "\n")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// cut keeps both ends of a long text. The stakes name each risky command in between.
func cut(text string) string {
	if len(text) <= maxShown {
		return strings.ToValidUTF8(text, "\ufffd")
	}
	short := fmt.Sprintf("%s\n[%d bytes cut]\n%s", text[:maxShown/2], len(text)-maxShown, text[len(text)-maxShown/2:])
	return strings.ToValidUTF8(short, "\ufffd")
}

func fileDigest(path string) string {
	data, err := state.ReadFile(path, maxScript)
	if err != nil {
		return "unreadable"
	}
	return digest(string(data))
}

func digest(text string) string {
	sum := sha256.New()
	_, _ = io.WriteString(sum, text) // a hash never fails
	return hex.EncodeToString(sum.Sum(nil))
}
