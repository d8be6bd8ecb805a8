package catalog

import (
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/scan"
)

// writesMask records that added, which is new text for a file, has a mask where the file has a secret.
// An agent that was shown the file redacted writes it back so, and the real value is lost.
func writesMask(in *invocation, p, added string) {
	masks := scan.Masks(added)
	if len(masks) == 0 || in.isKept(p) {
		return
	}
	for _, p := range in.disk().expand(p) {
		file, remote := in.disk().follow(p)
		// In prose and templates a mask is put in on purpose.
		if remote != "" || gap.In(file) || entry.Like("*.md|*.rst|*.log|*example*|*sample*|*template*", strings.ToLower(in.shortName(file))) {
			continue
		}
		old, _ := in.call.machine.ReadFile(file)
		_, allSecret := in.call.machine.Secret(file, false)
		if mask, ok := scan.Masked(old, added, masks, allSecret); ok {
			in.emit(effect.Effect{
				Kind: effect.Change, Target: in.shortName(file), Level: effect.Risky, Rule: "mask",
				Does:    "writes the mask " + mask + " over a real value in " + in.shortName(file),
				Instead: "Change only the lines that need it, and leave the secret's line as it is.",
			})
		}
	}
}
