package grammar

import (
	"strings"
	"testing"

	"agentgate/internal/catalog/target"
)

// Whatever else a command says, asking for its help destroys nothing, costs nothing and reaches nobody.
func FuzzHelpIsQuiet(f *testing.F) {
	for _, seed := range []string{
		"acmectl database purge --force", "cloud vm create --type p5.48xlarge --count 40", "gen new . --overwrite", "vercel env pull .env",
		"tool deploy --env=prod /S:db a=b", "mail send -- x", "wrap exec -c trash _ :", "domains register --", "x --=",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		words := strings.Split(command, " ")
		said := func(args []string) string {
			l := Parse(words[0], args)
			for _, inner := range l.Inners() {
				if inner.At < 0 || inner.At >= len(args) {
					t.Errorf("a command begins at %d of %q", inner.At, args)
				}
			}
			l.Texts()
			verb, _ := l.ChangesProduction(nil, target.Lists{})
			harms := append(l.Empties(), l.Destroys(), l.DestroysMuch(), verb, l.ActsOnProduction(nil, target.Lists{}), l.Rents(), l.Pays(), l.PullsSettings())
			if l.Speaks() {
				harms = append(harms, "speaks")
			}
			return strings.Join(harms, "")
		}
		said(words[1:])
		if harm := said(append(words[1:], "--help")); harm != "" {
			t.Errorf("with --help, it still says %q", harm)
		}
	})
}
