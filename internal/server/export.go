package server

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"agentgate/internal/server/store"
)

const (
	// exportBatch is how many records an export holds at a time. It holds no connection to the database between two.
	exportBatch = 250
	// exportStall is how long a collector may take over one batch.
	exportStall = time.Minute
)

// export streams the records that follow a cursor, as far as the latest when it began.
func (s *Server) export(w http.ResponseWriter, r *http.Request) error {
	after, afterErr := number[int64](r, "after", 0, 0, math.MaxInt64)
	left, limitErr := number(r, "limit", math.MaxInt, 1, math.MaxInt)
	latest, latestErr := s.store.LastRecord(r.Context())
	if err := errors.Join(afterErr, limitErr, latestErr); err != nil {
		return err
	}
	if after > latest {
		reason := fmt.Sprintf("the latest event is %d, so that cursor is another server's, or the database was restored; start again from after=0", latest)
		return explained{refusal{http.StatusConflict, reason}, object{"latest": latest}}
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no")
	if err := s.writeRecords(w, r, after, latest, left); err != nil {
		if r.Context().Err() == nil {
			s.Log.Warn("an export was cut short", "error", err)
		}
		panic(http.ErrAbortHandler) // an orderly end would pass for the whole export
	}
	return nil
}

func (s *Server) writeRecords(w http.ResponseWriter, r *http.Request, after, through int64, left int) error {
	control := http.NewResponseController(w)
	var lines bytes.Buffer
	for left > 0 {
		records, last, err := s.store.Records(r.Context(), after, through, min(left, exportBatch))
		if err != nil || len(records) == 0 {
			return err
		}
		if err := s.stillCollector(r); err != nil {
			return err
		}
		lines.Reset()
		for _, record := range records {
			lines.Write(record)
			lines.WriteByte('\n')
		}
		_ = control.SetWriteDeadline(time.Now().Add(exportStall))
		if _, err := w.Write(lines.Bytes()); err != nil {
			return err
		}
		after, left = last, left-len(records)
	}
	return nil
}

func (s *Server) tokens(w http.ResponseWriter, r *http.Request, _ caller) error {
	tokens, err := s.store.Tokens(r.Context())
	if err != nil {
		return err
	}
	return reply(w, object{"tokens": tokens})
}

func (s *Server) addToken(w http.ResponseWriter, r *http.Request, c caller) error {
	var body struct {
		Name string `json:"name"`
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	token, secret, err := s.store.AddToken(r.Context(), body.Name)
	if err != nil {
		return err
	}
	s.Log.Info("made an export token", "token", token.ID, "device", c.ID)
	return reply(w, struct {
		store.Token
		Secret string `json:"token"`
	}{token, secret})
}

func (s *Server) revokeToken(w http.ResponseWriter, r *http.Request, c caller) error {
	if err := s.store.RevokeToken(r.Context(), r.PathValue("id")); err != nil {
		return err
	}
	s.Log.Info("revoked an export token", "token", r.PathValue("id"), "device", c.ID)
	return reply(w, object{})
}
