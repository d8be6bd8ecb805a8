package gate

import "agentgate/internal/effect"

func markHarmless(facts []fact) {
	for i := range facts {
		facts[i].harmless = facts[i].onlyReads() && facts[i].Kind != effect.Reveal
	}
}
