package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"agentgate/internal/server/store"
)

const heartbeat = 10 * time.Second

// reset tells a page that it has missed events, and must load everything again.
const reset = "reset"

// events streams the store's events as Server-Sent Events, from the page's cursor on.
func (s *Server) events(w http.ResponseWriter, r *http.Request, _ store.Device) error {
	latest, err := s.store.Cursor(r.Context())
	if err != nil {
		return err
	}
	cursor := latest
	if text := cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("after")); text != "" {
		if cursor, err = strconv.ParseInt(text, 10, 64); err != nil {
			return badRequest("after must be an event's cursor")
		}
	}
	woken, stop := s.hub.watch(anyEvent)
	defer stop()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	fmt.Fprint(w, "retry: 1000\n\n")
	if cursor > latest { // the database was restored from a backup
		cursor = writeEvent(w, store.Event{Cursor: latest, Kind: reset})
	}
	for control := http.NewResponseController(w); ; {
		_ = control.SetWriteDeadline(time.Now().Add(4 * heartbeat))
		// A revoked device hears no more. On any failure the page reconnects, and learns the cause.
		if _, err = s.visitor(r); err == nil {
			cursor, err = s.catchUp(r.Context(), w, cursor)
		}
		if err != nil || control.Flush() != nil {
			return nil
		}
		select {
		case <-woken:
		case <-time.After(heartbeat):
			fmt.Fprint(w, "event: ping\ndata: {}\n\n")
		case <-s.closing:
			return nil
		case <-r.Context().Done():
			return nil
		}
	}
}

func (s *Server) catchUp(ctx context.Context, w io.Writer, cursor int64) (int64, error) {
	for {
		events, err := s.store.Events(ctx, cursor)
		if err != nil || len(events) == 0 {
			return cursor, err
		}
		if events[0].Cursor != cursor+1 { // those between have been pruned
			writeEvent(w, store.Event{Cursor: events[0].Cursor - 1, Kind: reset})
		}
		for _, event := range events {
			cursor = writeEvent(w, event)
		}
	}
}

func writeEvent(w io.Writer, event store.Event) (cursor int64) {
	data, _ := json.Marshal(event) // plain data
	fmt.Fprintf(w, "id: %d\ndata: %s\n\n", event.Cursor, data)
	return event.Cursor
}
