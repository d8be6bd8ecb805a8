//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func standIn(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "gate")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTableHasEveryProgramForEveryCall(t *testing.T) {
	gate := standIn(t, `if grep -q kubectl; then echo '{"hookSpecificOutput":{"permissionDecision":"ask"}}'; fi`)
	rival, err := parseRival("strict=sh -c 'exit 2'")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(&out, gate, []program{rival}, 2); err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{`read +empty +pass +[\d.]+ +1\.00 `, `ordinary +gate +pass`, `risky +gate +ask`, `risky +strict +deny`} {
		if !regexp.MustCompile(row).MatchString(out.String()) {
			t.Errorf("no row like %q in\n%s", row, &out)
		}
	}
}

func TestAGateThatPassesEverythingIsNotTimed(t *testing.T) {
	err := run(new(strings.Builder), standIn(t, "exit 0"), nil, 1)
	if err == nil || !strings.Contains(err.Error(), "answers pass to the risky call") {
		t.Errorf("got %v", err)
	}
}
