package catalog

import (
	"slices"
	"testing"

	"agentgate/internal/effect"
	"agentgate/internal/read/shell/posix"
)

// The files are as the first release's manual has people write them. Do not bring them up to date.
func TestVersion1EntriesKeepWorking(t *testing.T) {
	for line, want := range map[string][]string{
		"acme -e prod deploy web":           {"acme.deploy"},
		"acme deploy --env dev":             nil,
		"acmectl deploy --dry-run":          nil,
		"acme token show":                   {"secret"},
		"acme exec helm uninstall api":      {"helm.uninstall"},
		"helm upgrade api chart -n sandbox": nil,
		"helm upgrade api chart -n shop":    {"helm.deploy"},
	} {
		a := New(exampleMachine{}, "testdata/version1")
		a.Command(posix.Read, line, exampleDir)
		var got []string
		for _, e := range a.Effects {
			if e.Level >= effect.Risky {
				got = append(got, e.Rule)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: risky by %q, want %q", line, got, want)
		}
	}
}
