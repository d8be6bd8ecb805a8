package gate

import (
	"context"
	"slices"
	"strings"
	"time"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/workspace"
	"agentgate/internal/sys/deadline"
	"agentgate/internal/sys/state"
	"agentgate/redact"
)

// maxRereading is how long a command that was not judged is followed, to see which values reach a program as its secret.
const maxRereading = 300 * time.Millisecond

// Redactor returns what hides the call's secrets in any text about it. Whatever is
// sent, stored or shown passes it. For a call that was not judged, use the zero Decision.
func (d Decision) Redactor(call Call) *redact.Redactor {
	if d.secrets != nil {
		return d.secrets
	}
	if slices.ContainsFunc(call.Actions, func(a Action) bool { return a.Kind == RunCommand }) {
		ctx, cancel := context.WithTimeout(context.Background(), maxRereading)
		defer cancel()
		if secrets, err := deadline.Within(ctx, "reading the call", func() (*redact.Redactor, error) { return reread(call), nil }); err == nil {
			return secrets
		}
	}
	return (&judge{call: call}).learnSecrets(true)
}

func reread(call Call) *redact.Redactor {
	ended, cancel := context.WithCancel(context.Background())
	cancel() // so that git is not run
	j := &judge{call: call, space: workspace.New(ended), policy: Policy{Catalog: state.ConfigPath("catalog")}}
	new(Gate).gather(j)
	return j.learnSecrets(true)
}

// Redacted returns d for showing, with no secret in the fields that hold the call's own words and paths.
func (d Decision) Redacted() Decision {
	hide := d.Redactor(Call{}).String
	hideAll := func(texts []string) []string {
		texts = slices.Clone(texts)
		for i := range texts {
			texts[i] = hide(texts[i])
		}
		return texts
	}
	d.Reason, d.Undo, d.Scripts, d.Findings = hide(d.Reason), hide(d.Undo), hideAll(d.Scripts), slices.Clone(d.Findings)
	for i := range d.Findings {
		f := &d.Findings[i]
		f.Command, f.Target, f.Instead, f.Files, f.Refs = hide(f.Command), hide(f.Target), hide(f.Instead), hideAll(f.Files), slices.Clone(f.Refs)
		for i := range f.Refs {
			f.Refs[i].Name = hide(f.Refs[i].Name)
		}
	}
	return d
}

// learnSecrets goes through the call as it was typed and as it would run. Unless
// someone may be shown the call, it skips what no record has room for: new text for files, and the rest of a long line.
func (j *judge) learnSecrets(shown bool) *redact.Redactor {
	secrets := new(redact.Redactor)
	if j.analysis != nil {
		secrets.Entries = j.analysis.SecretPlaces
	}
	learned, reach := map[string]bool{}, 64<<10
	if shown {
		reach = maxSource
	}
	learn := func(text string) {
		if text = text[:min(len(text), reach)]; !learned[text] {
			learned[text] = true
			secrets.Learn(text)
		}
	}
	for _, action := range j.call.Actions {
		if learn(action.Subject()); shown {
			learn(action.Content)
		}
	}
	for i := range j.facts {
		switch f := &j.facts[i]; {
		case f.Kind == effect.Run:
			secrets.Spare(f.Target)
			learn(f.Origin.Line())
			for _, set := range f.Origin.Vars {
				learn(gap.Show(set))
			}
		case f.Kind.Alters() && f.reachesSomething():
			for name := range strings.SplitSeq(f.Target, "/") {
				secrets.Spare(name)
			}
		}
	}
	return secrets
}

// reachesSomething reports whether the effect's path exists, or may.
func (f *fact) reachesSomething() bool { return f.stake.Exists || f.Remote != "" }

// withStars puts a wildcard in place of each secret, so that a suggested rule still fits the call.
func withStars(secrets *redact.Redactor, pattern string) string {
	for _, m := range slices.Backward(secrets.Find(pattern)) {
		pattern = pattern[:m.Start] + "*" + pattern[m.End:]
	}
	return pattern
}
