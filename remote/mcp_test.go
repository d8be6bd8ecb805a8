package remote

import (
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/sys/wire/policy"
)

func TestLastEvent(t *testing.T) {
	stream := "data: {\"id\":0}\n\n: note\n\nevent: message\ndata: {\"id\":\ndata: 1}\n\ndata: {\"method\":\"ping\"}\n\ndata: [DONE]\n\n"
	for _, ending := range []string{"\n", "\r\n"} {
		if got := lastEvent([]byte(strings.ReplaceAll(stream, "\n", ending))); strings.Join(strings.Fields(string(got)), "") != `{"id":1}` {
			t.Errorf("got %q", got)
		}
	}
}

func FuzzReplies(f *testing.F) {
	f.Add([]byte(`{"policies":[{"tool":"Bash(a:*)","timeoutSeconds":1e300}],"defaultTimeoutSeconds":0,"defaultTimeoutAction":"approve"}`))
	f.Add([]byte(`data: {"result":{"content":[{"text":"{\"answered\":true,\"value\":\"no\"}"}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := policy.Parse(data); err == nil {
			if window := p.For("Bash", []string{"a b", "c"}).Window(); window <= 0 {
				t.Errorf("window = %v", window)
			}
		}
		var reply pollReply
		_ = decodeResult(lastEvent(data), &reply)
		if answer, _ := reply.answer(); answer.Verdict == gate.Allow && reply.Value != "yes" {
			t.Errorf("%v counted as a yes", reply.Value)
		}
	})
}
