package store

import (
	"context"
	"database/sql"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	// Encrypted text cannot be indexed, so a search decrypts as it goes: this
	// many rows at a time, and no more than searchBudget for one page.
	searchBatch  = 200
	searchBudget = 20_000

	eventLife = 24 * time.Hour
	dayMillis = int64(24 * time.Hour / time.Millisecond)
)

// A Search selects settled questions, newest first.
type Search struct {
	Text   string // words that must all occur, in any case
	Status Status // empty for any
	Before int64  // a page's Next, or 0 for the first page
	Limit  int
}

// History returns one page of a search, and where the next begins, or 0 at the end.
func (s *Store) History(ctx context.Context, search Search) (page []Question, next int64, err error) {
	words := strings.Fields(strings.ToLower(search.Text))
	page, next = []Question{}, search.Before
	if next <= 0 {
		next = math.MaxInt64
	}
	for range searchBudget / searchBatch {
		batch, err := all(ctx, s.reader, s.scanQuestion, selectQuestions+
			`WHERE seq < $1 AND status <> 'pending' AND $2 IN ('', status) ORDER BY seq DESC LIMIT $3`, next, lookup(string(search.Status)), searchBatch)
		if err != nil {
			return nil, 0, err
		}
		for _, q := range batch {
			if q.mentions(words) {
				if len(page) == search.Limit {
					return page, next, nil
				}
				page = append(page, q)
			}
			next = q.Seq
		}
		if len(batch) < searchBatch {
			return page, 0, nil
		}
	}
	return page, next, nil
}

func (q Question) mentions(words []string) bool {
	fields := append([]string{q.Command, q.Question, q.Context, q.Agent, q.Project, q.Machine, q.Tool}, q.Stakes...)
	if q.Answer != nil {
		fields = append(fields, q.Answer.Value, q.Answer.Message, q.Answer.By)
	}
	text := strings.ToLower(strings.Join(fields, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// A Day counts the questions asked on one date, by their status.
type Day struct {
	Date   string         `json:"date"`
	Counts map[Status]int `json:"counts"`
}

// Days returns the last n days, oldest first, in the time zone that is offset from UTC.
func (s *Store) Days(ctx context.Context, n int, offset time.Duration) ([]Day, error) {
	first := s.now().Add(offset).UnixMilli()/dayMillis - int64(n-1)
	days := make([]Day, n)
	for i := range days {
		days[i] = Day{time.UnixMilli((first + int64(i)) * dayMillis).UTC().Format(time.DateOnly), map[Status]int{}}
	}
	start := first*dayMillis - offset.Milliseconds()
	_, err := all(ctx, s.reader, func(rows *sql.Rows) (struct{}, error) {
		var day, count int
		var status Status
		err := rows.Scan(&day, &status, &count)
		if err == nil && day < n {
			days[day].Counts[status] = count
		}
		return struct{}{}, err
	}, `SELECT (created_at - $1) / $2, status, COUNT(*) FROM questions WHERE created_at >= $1 GROUP BY 1, 2`, start, dayMillis)
	return days, err
}

// Prune deletes questions older than keep, and whatever else has run out. Kills never do.
func (s *Store) Prune(ctx context.Context, keep time.Duration) error {
	return s.write(ctx, func(c *change) error {
		for query, age := range map[string]time.Duration{
			`DELETE FROM questions WHERE created_at < $1 AND status <> 'pending'`:                                          keep,
			`DELETE FROM runs WHERE seen_at < $1 AND (machine_id, session) NOT IN (SELECT machine_id, session FROM kills)`: activeFor,
			`DELETE FROM invitations WHERE expires_at < $1`:                                                                0,
			`DELETE FROM devices WHERE seen_at < $1`:                                                                       deviceLife,
			// The latest event stays, for the next cursor counts on from it.
			`DELETE FROM events WHERE created_at < $1 AND id < (` + lastCursor + `)`: eventLife,
		} {
			if err := c.exec(query, c.now-age.Milliseconds()); err != nil {
				return err
			}
		}
		return nil
	})
}
