package catalog

import (
	"math/rand/v2"
	"strings"
	"testing"

	"agentgate/internal/effect"
	"agentgate/internal/stakes/workspace"
)

func TestTheSieveLetsEveryMatchThrough(t *testing.T) {
	analysis := New(workspace.New(t.Context()), "")
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from string, most int) (words []string) {
		all := strings.Fields(from)
		for range 1 + random.IntN(most) {
			words = append(words, all[random.IntN(len(all))])
		}
		return words
	}
	const arguments = "push Push main -f --force -n web /s -- a=b delete"
	matched, sieved := 0, 0
	for range 20_000 {
		origin := &effect.Origin{Args: append(pick("git kubectl robocopy", 1), pick(arguments, 4)...)}
		pattern := strings.Join(append(pick("git kubectl|git robo* ./git", 1), pick(arguments+" ... $ $$ pu* push|main 'push' ?", 3)...), " ")
		sieve := NewSieve()
		sieve.Add(origin)
		switch matches := analysis.Matches(pattern, origin, random.IntN(2) == 0); {
		case matches && !sieve.MayMatch(pattern):
			t.Fatalf("%q matches %q, and is sieved out", pattern, origin.Args)
		case matches:
			matched++
		case !sieve.MayMatch(pattern):
			sieved++
		}
	}
	if matched < 100 || sieved < 100 {
		t.Errorf("only %d matched and %d were sieved out", matched, sieved)
	}
}
