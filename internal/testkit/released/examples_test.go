package released

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestExamplesCompile(t *testing.T) {
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("go", "list", "-export", "-test", "-overlay", oldTestServer(t, root), "./testdata/released/examples/...")
	cmd.Dir = root
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	for _, name := range []string{"gate", "hooks", "install", "policycache", "redact", "remote"} {
		if !strings.Contains(string(out), "examples/"+name+"_test ") {
			t.Errorf("the examples of %s were not compiled:\n%s", name, out)
		}
	}
}

// oldTestServer writes an overlay that shows the mock server where one example imports it from.
func oldTestServer(t *testing.T, root string) string {
	files, _ := filepath.Glob(filepath.Join(root, "internal/testkit/testserver/*.go"))
	moved := map[string]string{}
	for _, file := range files {
		moved[filepath.Join(root, "internal/testserver", filepath.Base(file))] = file
	}
	overlay := filepath.Join(t.TempDir(), "overlay.json")
	data, err := json.Marshal(map[string]any{"Replace": moved})
	if err == nil {
		err = os.WriteFile(overlay, data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return overlay
}
