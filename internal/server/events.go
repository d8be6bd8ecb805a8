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
const reset = store.EventReset

// A stream is one page's place in the event log.
type stream struct {
	w      io.Writer
	reader caller
	cursor int64
	resets int64 // the hub's count when the cursor was last good
}

// events streams the store's events as Server-Sent Events, from the page's cursor on.
func (s *Server) events(w http.ResponseWriter, r *http.Request, _ caller) error {
	page := &stream{w: w, resets: s.hub.resets.Load()}
	latest, err := s.store.Cursor(r.Context())
	if err != nil {
		return err
	}
	page.cursor = latest
	if text := cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("after")); text != "" {
		if page.cursor, err = strconv.ParseInt(text, 10, 64); err != nil {
			return badRequest("after must be an event's cursor")
		}
	}
	woken, stop := s.hub.watch(anyEvent)
	defer stop()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	fmt.Fprint(w, "retry: 1000\n\n")
	if page.cursor > latest { // the database was restored from a backup
		page.send(store.Event{Cursor: latest, Kind: reset})
	}
	ping := time.NewTicker(heartbeat)
	defer ping.Stop()
	for control := http.NewResponseController(w); ; {
		_ = control.SetWriteDeadline(time.Now().Add(4 * heartbeat))
		// A revoked device hears no more, and a new role counts at once. On any failure the page reconnects, and learns the cause.
		if page.reader, err = s.visitor(r); err == nil {
			err = s.catchUp(r.Context(), page)
		}
		if err != nil || control.Flush() != nil {
			return nil
		}
		select {
		case <-woken:
		case <-ping.C:
			fmt.Fprint(w, "event: ping\ndata: {}\n\n")
		case <-s.closing:
			return nil
		case <-r.Context().Done():
			return nil
		}
	}
}

func (s *Server) catchUp(ctx context.Context, page *stream) error {
	if resets := s.hub.resets.Load(); resets != page.resets {
		latest, err := s.store.Cursor(ctx)
		if err != nil {
			return err
		}
		page.resets = resets
		page.send(store.Event{Cursor: latest, Kind: reset})
	}
	for {
		events, err := s.store.Events(ctx, page.cursor)
		if err != nil || len(events) == 0 {
			return err
		}
		if events[0].Cursor != page.cursor+1 { // those between have been pruned
			page.send(store.Event{Cursor: events[0].Cursor - 1, Kind: reset})
		}
		for _, event := range events {
			if page.cursor = event.Cursor; page.reader.hears(event) {
				page.send(event)
			}
		}
	}
}

func (page *stream) send(event store.Event) {
	data, _ := json.Marshal(event) // plain data
	fmt.Fprintf(page.w, "id: %d\ndata: %s\n\n", event.Cursor, data)
	page.cursor = event.Cursor
}
