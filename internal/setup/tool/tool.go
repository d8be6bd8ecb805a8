// Package tool runs the programs that gate setup relies on.
package tool

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"agentgate/internal/sys/plaintext"
)

// Output runs a program with no input, for at most a minute. An error names the command and holds what it said.
func Output(ctx context.Context, argv ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stderr, cmd.WaitDelay = &complaint, time.Second
	out, err := cmd.Output()
	text := strings.TrimSpace(plaintext.Decode(out))
	if err != nil {
		said := cmp.Or(strings.Join(strings.Fields(complaint.String()), " "), err.Error())
		return "", fmt.Errorf("%s %s failed: %s", filepath.Base(argv[0]), strings.Join(argv[1:], " "), said)
	}
	return text, nil
}
