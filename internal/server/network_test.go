package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"
)

// A network stands between a browser and the server, and spoils the requests that a test names.
type network struct {
	*httptest.Server
	mu     sync.Mutex
	server http.Handler
	faults map[string]fault // by the start of a request, such as "GET /api/v1/history"
}

type fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

func newNetwork(f *fixture) *network {
	n := &network{server: f.Handler(), faults: map[string]fault{}}
	n.Server = httptest.NewServer(n)
	f.t.Cleanup(func() { n.CloseClientConnections(); n.Close() })
	return n
}

func (n *network) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if spoil, server := n.route(r); spoil != nil {
		spoil(w, r, server)
	} else {
		server.ServeHTTP(w, r)
	}
}

func (n *network) route(r *http.Request) (fault, http.Handler) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for start, spoil := range n.faults {
		if strings.HasPrefix(r.Method+" "+r.URL.RequestURI(), start) {
			return spoil, n.server
		}
	}
	return nil, n.server
}

func (n *network) spoil(start string, how fault) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.faults[start] = how
}

func (n *network) mend() {
	n.mu.Lock()
	defer n.mu.Unlock()
	clear(n.faults)
}

// restart puts another server in the place of the first.
func (n *network) restart(f *fixture) {
	n.mu.Lock()
	n.server = f.Handler()
	n.mu.Unlock()
	n.CloseClientConnections()
}

func answer500(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	w.WriteHeader(http.StatusInternalServerError)
}

func loseRequest(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

func loseReply(_ http.ResponseWriter, r *http.Request, server http.Handler) {
	server.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// silentStream opens a stream of events that never carries one.
func silentStream(w http.ResponseWriter, r *http.Request, _ http.Handler) {
	w.Header().Set("Content-Type", "text/event-stream")
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

// delay holds requests back until release is called.
func delay() (how fault, release func()) {
	released := make(chan struct{})
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		select {
		case <-released:
			server.ServeHTTP(w, r)
		case <-time.After(patience):
		}
	}, sync.OnceFunc(func() { close(released) })
}
