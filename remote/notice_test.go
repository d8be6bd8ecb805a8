package remote

import (
	"strings"
	"testing"
)

func TestALongNoticeReachesAnNtfyPhoneWithoutButtons(t *testing.T) {
	t.Parallel()
	address := startNtfy(t)
	n, err := NewNtfy(address, "", "ask", "reply")
	if err != nil {
		t.Fatal(err)
	}
	next := phone(t, address+"/ask")
	for _, line := range []string{"changed src/app.js\n", "изменён <файл>\n"} {
		if _, err := n.Tell(t.Context(), Notice{Agent: "Codex", Project: "app", Report: strings.Repeat(line, 500)}); err != nil {
			t.Fatal(err)
		}
		got := next()
		if got.Title != "Codex - app has finished" || !strings.HasPrefix(got.Message, line) || len(got.Actions) > 0 || onFirebase(t, got.raw) > firebaseLimit {
			t.Errorf("got %s", got.raw)
		}
	}
}
