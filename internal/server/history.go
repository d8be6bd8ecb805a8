package server

import (
	"errors"
	"math"
	"net/http"
	"strings"
	"time"
	_ "time/tzdata" // a container may have no zones of its own

	"agentgate/internal/server/store"
)

func (s *Server) history(w http.ResponseWriter, r *http.Request, c caller) error {
	search, err := readSearch(r)
	if err != nil {
		return err
	}
	page, next, err := s.store.History(r.Context(), c.sees(), search)
	if err != nil {
		return err
	}
	return reply(w, object{"questions": c.cards(page), "next": next, "now": now()})
}

func readSearch(r *http.Request) (store.Search, error) {
	query := r.URL.Query()
	search := store.Search{Text: query.Get("q"), Scope: store.Scope{MachineID: query.Get("machine"), Session: query.Get("session")}}
	if len(search.Text) > maxLabel || len(query.Get("status")) > maxLabel {
		return search, badRequest("q and status are each at most %d bytes", maxLabel)
	}
	for status := range strings.FieldsFuncSeq(query.Get("status"), func(r rune) bool { return r == ',' }) {
		search.Statuses = append(search.Statuses, store.Status(status))
	}
	var problems [4]error
	search.Limit, problems[0] = number(r, "limit", 50, 1, 200)
	search.Before, problems[1] = number[int64](r, "before", 0, 0, math.MaxInt64)
	search.From, problems[2] = number[int64](r, "from", 0, 0, math.MaxInt64)
	search.To, problems[3] = number[int64](r, "to", 0, 0, math.MaxInt64)
	return search, errors.Join(problems[:]...)
}

func (s *Server) days(w http.ResponseWriter, r *http.Request, c caller) error {
	count, countErr := number(r, "count", 14, 1, 366)
	zone, zoneErr := readZone(r)
	if err := errors.Join(countErr, zoneErr); err != nil {
		return err
	}
	days, err := s.store.Days(r.Context(), c.sees(), count, zone)
	if err != nil {
		return err
	}
	return reply(w, object{"days": days})
}

func readZone(r *http.Request) (*time.Location, error) {
	name := r.URL.Query().Get("zone")
	if name == "" {
		offset, err := number(r, "offset", 0, -24*60, 24*60)
		return time.FixedZone("", offset*60), err
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, badRequest("zone must be a time zone's name, such as Europe/Berlin")
	}
	return zone, nil
}
