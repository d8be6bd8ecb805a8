package main

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/apitest"
	"agentgate/internal/testkit/testhome"
)

func TestBackupOfARunningServerRestoresWhole(t *testing.T) {
	p := startServer(t)
	machine, phone := p.client().Machine(p.command("key", "create", "laptop")), p.client().SignIn(t, p.token(), "phone")
	answered, waiting := machine.Ask(t, "s", "rm a"), machine.Ask(t, "s", "rm b")
	phone.Must(t, "POST", apitest.AnswerPath(answered), object{"value": "no", "message": "Keep it"})
	file := filepath.Join(t.TempDir(), "gate's ?copy#.zip")
	if runtime.GOOS == "windows" {
		file = strings.ReplaceAll(file, "?", "")
	}
	p.command("backup", file)
	if info, err := os.Stat(file); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("the backup is %v, %v", info, err)
	}
	for _, command := range []string{"backup", "restore"} {
		if said := p.fails(command, file); !strings.Contains(said, "already") {
			t.Errorf("%s would overwrite: %s", command, said)
		}
	}

	p.kill()
	p.dir = filepath.Join(t.TempDir(), "restored")
	p.command("restore", file)
	p.start()
	apitest.Has(t, machine.Tool(t, "wait_for_answer", object{"correlationId": answered}), object{"value": "no", "message": "Keep it"})
	apitest.Has(t, phone.Must(t, "POST", apitest.AnswerPath(waiting), object{"value": "yes"}), object{"command": "rm b"})
}

func TestDamagedBackupRestoresNothing(t *testing.T) {
	p := &process{t: t, dir: t.TempDir()}
	p.command("key", "create", "laptop")
	file := filepath.Join(t.TempDir(), "backup")
	p.command("backup", file)
	whole, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	flipped, other := bytes.Clone(whole), new(bytes.Buffer)
	flipped[len(flipped)/2] ^= 1
	_ = zip.NewWriter(other).Close()
	for _, damaged := range [][]byte{whole[:len(whole)/2], flipped, other.Bytes(), []byte("SQLite format 3\x00"), nil} {
		if err := os.WriteFile(file, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		p.dir = t.TempDir()
		said := p.fails("restore", file)
		if left, _ := os.ReadDir(p.dir); len(left) > 0 || !strings.Contains(said, file) {
			t.Errorf("left %v, and said %s", left, said)
		}
	}
}

func TestCommandWithoutTheServersFlagsMakesNoDatabase(t *testing.T) {
	testhome.Empty(t)
	for _, line := range []string{"link", "key create laptop", "key list", "key revoke laptop", "backup " + filepath.Join(t.TempDir(), "copy")} {
		var out bytes.Buffer
		if code := run(t.Context(), strings.SplitN(line, " ", 3), &out, &out); code != 1 || !strings.Contains(out.String(), "--data") {
			t.Errorf("%s: exit %d, %s", line, code, &out)
		}
	}
	if _, err := os.Stat(state.ServerDir()); err == nil {
		t.Error("a data folder was made")
	}
}
