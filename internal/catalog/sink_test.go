package catalog

import (
	"testing"

	"agentgate/internal/effect"
	"agentgate/internal/read/shell"
)

func TestEffectsOnOnePathDifferByWhatTheyReach(t *testing.T) {
	var effects []effect.Effect
	s := newSink(&effects, new(shell.Budget))
	for _, e := range []effect.Effect{
		{}, {Tree: true},
		{Unpacks: &effect.Archive{Path: "/a.tar"}}, {Unpacks: &effect.Archive{Path: "/b.tar"}},
		{Filter: &effect.Filter{Unignored: true}}, {Filter: &effect.Filter{Only: []string{"*.js"}}},
		{Filter: &effect.Filter{Except: []string{"*.js"}}}, {Filter: &effect.Filter{Git: []string{"diff"}}},
	} {
		e.Kind, e.Target = effect.Read, "/app"
		if first, second := s.add(e), s.add(e); !first || second {
			t.Errorf("%+v is added the first time: %v, and the second: %v", e, first, second)
		}
	}
}
