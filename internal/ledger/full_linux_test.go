package ledger

import (
	"syscall"
	"testing"

	"agentgate/internal/config"
	"agentgate/internal/testkit/testhome"
)

// A limit on file size cuts a write short just as a full disk does.
func TestFullDisk(t *testing.T) {
	testhome.Empty(t)
	fill(t, 3)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(len(read(t, firstFile())) + 40), Max: limit.Max}))
	err := Note(config.Ledger{}, "kill", "everything")
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if err == nil {
		t.Error("a record that did not fit was reported as written")
	}
	wantIntact(t, 3)
	fill(t, 1)
	wantIntact(t, 4)
}
