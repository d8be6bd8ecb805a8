package cli

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"agentgate/internal/testkit/testterm"
)

// codeServer gives a code, and confirms it once told to.
func codeServer(t *testing.T, confirm <-chan struct{}) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			fmt.Fprint(w, `{"code":"BCDF-GHJK","key":"pk_by.code","link":"https://gate.example/\u001b[2J","expiresInSeconds":600}`)
			return
		}
		select {
		case <-confirm:
			fmt.Fprint(w, `{"confirmed":true}`)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestLoginShowsACodeOnlyWhenNoKeyIsPipedIn(t *testing.T) {
	confirmed := make(chan struct{})
	close(confirmed)
	for stdin, want := range map[string]string{"": "pk_by.code", "\r\n": "pk_by.code", "\ufeffpk_piped.in\r\n": "pk_piped.in"} {
		var out bytes.Buffer
		key, err := keyOrCode(t.Context(), &console{in: strings.NewReader(stdin), out: &out}, codeServer(t, confirmed))
		shown := out.String()
		if key != want || err != nil || strings.Contains(shown, "BCDF-GHJK") != (want == "pk_by.code") || strings.ContainsAny(shown, "\x1b_") {
			t.Errorf("%q: got %q, %v after %q", stdin, key, err, shown)
		}
	}
}

func TestLoginAtATerminalTakesTheCodeOrAPastedKey(t *testing.T) {
	for _, want := range []string{"pk_by.code", "pk_pasted.in"} {
		keyboard, terminal := testterm.Open(t)
		echoes := func() bool {
			modes, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)
			return err == nil && modes.Lflag&unix.ECHO != 0
		}
		confirm := make(chan struct{})
		var person sync.WaitGroup
		t.Cleanup(person.Wait) // before the terminal closes
		person.Go(func() {
			for echoes() && t.Context().Err() == nil {
				time.Sleep(time.Millisecond)
			}
			if want == "pk_by.code" {
				close(confirm)
			} else {
				fmt.Fprintf(keyboard, "\n%s\n", want)
			}
		})
		key, err := keyOrCode(t.Context(), &console{in: terminal, out: io.Discard}, codeServer(t, confirm))
		if key != want || err != nil || !echoes() {
			t.Fatalf("got %q, %v, and echo is %t; want %s", key, err, echoes(), want)
		}
		if want == "pk_by.code" {
			// The read of a key still waits. Left so, it would turn echo on in whichever terminal next gets its descriptor.
			if _, err := term.MakeRaw(int(terminal.Fd())); err != nil {
				t.Fatal(err)
			}
			fmt.Fprintln(keyboard, "pk_too.late")
			for !echoes() {
				time.Sleep(time.Millisecond)
			}
		}
	}
}

func TestLoginShowsACodeWhileAPipeStaysOpen(t *testing.T) {
	confirmed := make(chan struct{})
	close(confirmed)
	silent, held := io.Pipe()
	defer held.Close()
	if key, err := keyOrCode(t.Context(), &console{in: silent, out: io.Discard}, codeServer(t, confirmed)); key != "pk_by.code" || err != nil {
		t.Errorf("got %q, %v", key, err)
	}
}
