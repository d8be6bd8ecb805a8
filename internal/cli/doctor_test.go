package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/config"
	"agentgate/internal/ledger"
	"agentgate/internal/testkit/testhome"
)

func TestCheckLedgerWholeOrByItsEnd(t *testing.T) {
	for name, damage := range map[string]func(lines []string) []string{
		"none":    func(lines []string) []string { return lines },
		"altered": func(lines []string) []string { return slices.Replace(lines, 1, 2, "1 2 x y\n") },
		"missing": func(lines []string) []string { return slices.Delete(lines, 1, 2) },
		"swapped": func(lines []string) []string { return []string{lines[1], lines[0], lines[2]} },
	} {
		testhome.Empty(t)
		for range 3 {
			if err := ledger.Note(config.Ledger{}, "doctor", ""); err != nil {
				t.Fatal(err)
			}
		}
		path := filepath.Join(ledger.Dir(), "000000000001.log")
		data, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, []byte(strings.Join(damage(slices.Collect(strings.Lines(string(data)))), "")), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		for limit, want := range map[int64]string{wholeLedger: "first record to its last", 0: "newest 3 records"} {
			if found, err := checkLedger(limit); (err == nil) != (name == "none") || err == nil && !strings.Contains(found, want) {
				t.Errorf("damage %s, limit %d: got %q, %v", name, limit, found, err)
			}
		}
	}
}
