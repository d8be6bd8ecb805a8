package realhosts

import (
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/tidwall/gjson"

	"agentgate/internal/testkit/scripted"
)

// A model hands the test what the agent tells it, and holds the request open until the test gives it the next call.
type model struct {
	url   string
	news  chan string
	calls chan scripted.Call
}

func startModel() *model {
	m := &model{news: make(chan string, 1), calls: make(chan scripted.Call, 1)}
	m.url = httptest.NewServer(m).URL // never closed, since that would wait for the request that it holds
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !scripted.Serves(r) {
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	var next scripted.Call
	// Hosts also ask the model for titles and summaries, without the agent's tools.
	if gjson.GetBytes(body, "tools.#").Int() > 3 || gjson.GetBytes(body, "tools.0.functionDeclarations").Exists() {
		m.news <- scripted.News(body)
		select {
		case next = <-m.calls:
		case <-r.Context().Done():
			return
		}
	}
	scripted.Answer(w, r, next)
}

// told returns what the model has been told since its last call, if it has been asked again.
func (m *model) told() (news string, ok bool) {
	select {
	case news = <-m.news:
		return news, true
	default:
		return "", false
	}
}
