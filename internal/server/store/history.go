package store

import (
	"context"
	"database/sql"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
)

const (
	// Encrypted text cannot be indexed, so a search decrypts as it goes: this
	// many rows at a time, and no more than searchBudget for one page.
	searchBatch  = 200
	searchBudget = 20_000
)

// A Search selects settled questions, newest first. A field left empty selects all.
type Search struct {
	Text     string // words that must all occur, in any case
	Statuses []Status
	Scope
	From, To int64 // when they were asked; To is the first moment left out
	Before   int64 // a page's Next, or 0 for the first page
	Limit    int
}

// conditions returns what the database can test. Its first argument is the cursor.
func (search Search) conditions(reach Reach) (where string, args []any) {
	where, args = `WHERE seq < $1 AND status <> 'pending' AND`+reach.where("person_id", 2), []any{nil, string(reach)}
	place := func(value any) string {
		args = append(args, value)
		return "$" + strconv.Itoa(len(args))
	}
	if len(search.Statuses) > 0 {
		var places []string
		for _, status := range search.Statuses {
			places = append(places, place(lookup(string(status))))
		}
		where += ` AND status IN (` + strings.Join(places, ", ") + `)`
	}
	if search.MachineID != "" {
		where += ` AND machine_id = ` + place(lookup(search.MachineID))
	}
	if search.Session != "" {
		where += ` AND session = ` + place(search.Session)
	}
	if search.From > 0 {
		where += ` AND created_at >= ` + place(search.From)
	}
	if search.To > 0 {
		where += ` AND created_at < ` + place(search.To)
	}
	return where, args
}

// History returns one page of a search, and where the next begins, or 0 at the end.
func (s *Store) History(ctx context.Context, reach Reach, search Search) (page []Question, next int64, err error) {
	if err := checkSession(search.Session); err != nil {
		return nil, 0, err
	}
	where, args := search.conditions(reach)
	words := strings.Fields(strings.ToLower(search.Text))
	page, next = []Question{}, search.Before
	if next <= 0 {
		next = math.MaxInt64
	}
	for range searchBudget / searchBatch {
		args[0] = next
		batch, err := all(ctx, s.reader, s.scanQuestion, selectQuestions+where+` ORDER BY seq DESC LIMIT `+strconv.Itoa(searchBatch), args...)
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
	fields := slices.Concat([]string{q.Command, q.Question, q.Context, q.Agent, q.Project, q.Machine, q.Tool, q.Session, q.Repo, q.Branch, q.Folder, q.By, q.Report}, q.Stakes, q.Files)
	if q.Answer != nil {
		fields = append(fields, q.Answer.Value, q.Answer.Message, q.Answer.Words)
	}
	text := strings.ToLower(strings.Join(fields, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// A Day counts the questions asked on one date, by their status.
type Day struct {
	Date   string         `json:"date"`
	From   int64          `json:"from"`
	To     int64          `json:"to"`
	Counts map[Status]int `json:"counts"`
}

// Days returns the last n days in a time zone, oldest first.
func (s *Store) Days(ctx context.Context, reach Reach, n int, zone *time.Location) ([]Day, error) {
	year, month, today := s.now().In(zone).Date()
	days := make([]Day, n)
	for i := range days {
		day := today - (n - 1) + i
		from := startOfDay(year, month, day, zone)
		days[i] = Day{from.Format(time.DateOnly), from.UnixMilli(), startOfDay(year, month, day+1, zone).UnixMilli(), map[Status]int{}}
	}
	// Days differ in length, so the database counts by quarters of an hour, by which all clocks are shifted.
	const quarter = int64(15 * time.Minute / time.Millisecond)
	type tally struct {
		quarters int64
		status   Status
		count    int
	}
	start := days[0].From
	tallies, err := all(ctx, s.reader, func(rows *sql.Rows) (t tally, err error) {
		err = rows.Scan(&t.quarters, &t.status, &t.count)
		return t, err
	}, `SELECT (created_at - $1) / $2, status, COUNT(*) FROM questions WHERE created_at >= $1 AND`+reach.where("person_id", 3)+`GROUP BY 1, 2`, start, quarter, string(reach))
	for _, t := range tallies {
		if i := sort.Search(n, func(i int) bool { return start+t.quarters*quarter < days[i].To }); i < n {
			days[i].Counts[t.status] += t.count
		}
	}
	return days, err
}

// startOfDay allows for zones whose clocks skip midnight, where time.Date gives the evening before.
func startOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if start.Hour() > 12 {
		_, start = start.ZoneBounds()
	}
	return start
}
