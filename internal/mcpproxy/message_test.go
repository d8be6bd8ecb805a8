package mcpproxy

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// A lenientCall is a message as a server reads it that ignores the case of keys, and takes the last of two.
type lenientCall struct {
	Method any
	Params struct{ Name, Arguments json.RawMessage }
}

func FuzzAServerReadsTheCallThatWasJudged(f *testing.F) {
	for _, line := range []string{
		`{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"b":1}}}`,
		`{"\u006dethod":"tools\/call","params":{"name":"a","Name":"b"}}`,
		`{"method":"tools/call","params":{"name":"a"},"paramſ":{"name":"b"}}`,
		`{"method":"ping","method":"tools/call"}`, `{"method":["tools/call"]}`,
		`[{"method":"ping"},{"method":"tools/call"}]`, `[[{"method":"tools/call"}]]`, `[{"method":"ping"}]`,
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if _, err := checkLine(line); err != nil {
			return
		}
		var parts []json.RawMessage
		if json.Unmarshal([]byte(line), &parts) != nil {
			parts = []json.RawMessage{[]byte(line)}
		}
		judged := gjson.Parse(line)
		for _, part := range parts {
			var read lenientCall
			_ = json.Unmarshal(part, &read) // params may be of any type
			method, isText := read.Method.(string)
			if !strings.HasPrefix(strings.TrimSpace(string(part)), "{") || !isText && read.Method != nil {
				t.Fatalf("%s is let through", part)
			}
			if (method == "tools/call") != isToolCall(judged) {
				t.Fatalf("the server reads the method %q", method)
			}
			same := string(read.Params.Name) == judged.Get("params.name").Raw && string(read.Params.Arguments) == judged.Get("params.arguments").Raw
			if isToolCall(judged) && !same {
				t.Fatalf("the server reads %s", read.Params)
			}
		}
	})
}

func FuzzALineIsWholeOrKeepsItsID(f *testing.F) {
	f.Add(`{"result":{"id":1,"text":"}\"]\\"},"id":"a{"}`+"\n"+`{"id":2}`, uint8(10))
	f.Add("\r\n\n"+`{"id":3,"method":"a","params":[[{}]]}`+"\n", uint8(20))
	f.Fuzz(func(t *testing.T, stream string, limit uint8) {
		in := bufio.NewReaderSize(strings.NewReader(stream), 16)
		for want := range strings.Lines(stream) {
			line, err := readLine(in, int(limit))
			sent, got := gjson.Parse(want), gjson.ParseBytes(line)
			switch {
			case len(want) <= int(limit):
				if err != nil || string(line) != want {
					t.Fatalf("%q is read as %q, %v", want, line, err)
				}
			case !errors.Is(err, errTooLong):
				t.Fatalf("%q is over the limit, and gives %v", want, err)
			case json.Valid([]byte(want)) && len(want) <= maxOutline:
				if idOf(got.Get("id")) != idOf(sent.Get("id")) || outcomeOf(got) != outcomeOf(sent) {
					t.Fatalf("%q has the outline %q", want, line)
				}
			}
		}
		if line, err := readLine(in, int(limit)); !errors.Is(err, io.EOF) {
			t.Fatalf("after the end: %q, %v", line, err)
		}
	})
}
