package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"time"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/plaintext"
)

const bodyTimeout = 30 * time.Second

type object = map[string]any

// A refusal is an error that the caller is told in full.
type refusal struct {
	status int
	reason string
}

// An explained refusal has more in its reply than the reason.
type explained struct {
	refusal
	more object
}

func (e explained) Unwrap() error { return e.refusal }

func (r refusal) Error() string { return r.reason }

func badRequest(format string, args ...any) error {
	return store.InputError(fmt.Sprintf(format, args...))
}

// handle turns a route's error into its reply.
func (s *Server) handle(route func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := route(w, r)
		if err == nil || r.Context().Err() != nil {
			return
		}
		refused := s.explain(err, r.Pattern)
		s.metrics.refused.WithLabelValues(strconv.Itoa(refused.status)).Inc()
		if refused.status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "1")
		}
		body := object{"error": refused.reason}
		if e, ok := errors.AsType[explained](err); ok {
			maps.Copy(body, e.more)
		}
		_ = replyStatus(w, refused.status, body)
	})
}

// explain says what a caller may know of an error. The rest goes to the log.
func (s *Server) explain(err error, route string) refusal {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused
	}
	if _, ok := errors.AsType[store.InputError](err); ok {
		return refusal{http.StatusBadRequest, err.Error()}
	}
	if errors.Is(err, store.ErrNotFound) {
		return refusal{http.StatusNotFound, err.Error()}
	}
	s.Log.Error("request failed", "route", route, "error", err)
	return refusal{http.StatusInternalServerError, "the server failed; its log says why"}
}

func reply(w http.ResponseWriter, value any) error { return replyStatus(w, http.StatusOK, value) }

func replyStatus(w http.ResponseWriter, status int, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // a caller that has gone needs no reply
	return nil
}

// readBody has a deadline of its own. One on the whole request would end long polls.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	body, err := io.ReadAll(r.Body)
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("a request's body is at most %d KiB", large.Limit>>10)}
	}
	if err != nil {
		return nil, badRequest("the request's body did not arrive")
	}
	_ = control.SetReadDeadline(time.Time{})
	return []byte(plaintext.Decode(body)), nil
}

// readJSON refuses unknown fields: a misspelt machineId must not widen a switch to everything.
func readJSON(w http.ResponseWriter, r *http.Request, value any) error {
	body, err := readBody(w, r)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if !json.Valid(body) {
		return badRequest("the request's body must be one JSON object")
	}
	return describeJSON(decoder.Decode(value))
}

func describeJSON(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return badRequest("%s cannot be a JSON %s", mismatch.Field, mismatch.Value)
	} else if ok {
		return badRequest("expected a JSON object")
	}
	if err != nil {
		return badRequest("%v", err)
	}
	return nil
}

// number reads a whole number from the query.
func number[N int | int64](r *http.Request, name string, fallback, least, most N) (N, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < int64(least) || n > int64(most) {
		return 0, badRequest("%s must be a whole number from %d to %d", name, least, most)
	}
	return N(n), nil
}

// done replies to a change that has nothing to report.
func done(w http.ResponseWriter, err error) error {
	if err != nil {
		return err
	}
	return reply(w, object{})
}

// now goes with every list that holds times, so that a page need not trust its own clock.
func now() int64 { return time.Now().UnixMilli() }
