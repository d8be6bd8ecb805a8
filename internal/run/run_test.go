package run

import (
	"os"
	"strconv"
	"testing"
	"time"

	"agentgate/internal/testkit/testhome"
)

func TestRunsAreKeptApartThenForgotten(t *testing.T) {
	dir, run := testhome.Empty(t)+"/runs", Memory{"/app", "/app/a\nb", "/tmp", "/app"}
	save := func(id string) {
		if err := Save(dir, id, run); err != nil {
			t.Fatal(err)
		}
	}
	for _, id := range []string{"../old", "new", "damaged"} {
		save(id)
	}
	_ = os.WriteFile(file(dir, "damaged"), []byte(version+"\x00/app"), 0o600)
	_ = os.Chtimes(file(dir, "../old"), time.Time{}, time.Now().Add(-2*maxAge))
	for i := range 100 { // some of them tidy up
		save(strconv.Itoa(i))
	}
	for id, want := range map[string]Memory{"new": run, "../old": {}, "damaged": {}, "other": {}} {
		if got := Load(dir, id); got != want {
			t.Errorf("%s: got %+v", id, got)
		}
	}
}
