package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"agentgate/internal/sys/wire"
)

// MaxPending is how many questions one machine may have waiting.
const MaxPending = 10_000

// Grace is how long an attended question stays open after its hook's wait, so
// that the hook can say what it did before the server calls the question timed out.
const Grace = 3 * time.Second

// A Status is what has become of a question.
type Status = wire.Status

// The statuses, as the hook knows them.
const (
	Pending   = wire.Pending
	Approved  = wire.Approved
	Denied    = wire.Denied
	Deferred  = wire.Deferred
	Answered  = wire.Answered
	Stopped   = wire.Stopped
	Withdrawn = wire.Withdrawn
	Expired   = wire.Expired
	Unheard   = wire.Unheard
	Told      = wire.Told
)

// The types of Content.
const (
	Confirm = "confirm"
	Select  = "select"
	Input   = "input"
	Notice  = "notice"
)

// Content is what a machine said. It is encrypted at rest.
type Content struct {
	Type        string   `json:"type"`
	Question    string   `json:"question"`
	Context     string   `json:"context,omitempty"`
	Options     []string `json:"options,omitempty"`
	Placeholder string   `json:"placeholder,omitempty"`
	Agent       string   `json:"agent,omitempty"`
	Project     string   `json:"project,omitempty"`
	Tool        string   `json:"tool,omitempty"`
	Command     string   `json:"command,omitempty"`
	Marks       [][2]int `json:"marks,omitempty"` // byte ranges of Command
	Stakes      []string `json:"stakes,omitempty"`
	Undo        string   `json:"undo,omitempty"`
	Cut         bool     `json:"cut,omitempty"`
	Place
	Files      []string `json:"files,omitempty"`
	MoreFiles  int      `json:"moreFiles,omitempty"` // how many were left out of Files
	Offers     []Offer  `json:"scopes,omitempty"`
	Report     string   `json:"report,omitempty"` // a notice's account of a run
	ReportKind string   `json:"reportKind,omitempty"`
	Judgement
	// Attended says that the asker listens without a gap until it withdraws the question.
	Attended bool `json:"attended,omitempty"`
	// NeedsOther says that only someone other than the machine's owner can approve.
	NeedsOther bool `json:"needsOther,omitempty"`
}

// A Judgement is why Gate asks about a call.
type Judgement struct {
	Rule   string `json:"rule,omitempty"`
	Level  string `json:"level,omitempty"`
	Target string `json:"target,omitempty"`
}

// An Offer is a yes for more than this one call, and the words that the person is shown for it.
type Offer struct {
	Scope string `json:"scope"` // "run" or "project"
	Words string `json:"words"`
}

// A Place is where a call runs.
type Place struct {
	Repo   string `json:"repo,omitempty"`
	Branch string `json:"branch,omitempty"`
	Folder string `json:"folder,omitempty"`
}

// A Question is one request to a person, and its outcome.
type Question struct {
	ID        string `json:"id"`
	Seq       int64  `json:"-"` // orders questions by when they were asked
	MachineID string `json:"machineId"`
	Machine   string `json:"machine"`
	PersonID  string `json:"personId"` // the machine's owner
	Person    string `json:"person"`
	Session   string `json:"session"`
	Content
	wire.Ending
	Parking
	Answer    *Answer `json:"answer,omitempty"`
	CreatedAt int64   `json:"createdAt"`
	ExpiresAt int64   `json:"expiresAt"`
	SettledAt int64   `json:"settledAt,omitempty"`
	MissedAt  int64   `json:"-"` // since when its hook has not been listening, or 0
}

// WaitEndsAt returns when the asker means to stop waiting.
func (q Question) WaitEndsAt() int64 {
	if q.Attended && !q.Parked() {
		return q.ExpiresAt - Grace.Milliseconds()
	}
	return q.ExpiresAt
}

// A Request is a question about to be asked.
type Request struct {
	Machine Machine
	Session string
	ID      string // the same across a client's retries; optional
	Content Content
	Life    time.Duration
	Ending  *wire.Ending // set for a call that needed no question, and is only recorded
}

// fingerprint covers the content as well as the id, so that a yes to one
// question can never be collected by asking another under its id.
func (r Request) fingerprint() any {
	if r.ID == "" {
		return nil
	}
	text, _ := json.Marshal([]any{r.Machine.ID, r.Session, r.ID, r.Content}) // plain data
	return hash(string(text))
}

const selectQuestions = `SELECT id, seq, machine_id, machine, session, status, content, answer, ending, created_at, expires_at, settled_at, missed_at,
	parked, late_yes, run_ended, person_id, COALESCE((SELECT p.name FROM people p WHERE p.id = person_id), '') FROM questions `

func (s *Store) scanQuestion(rows *sql.Rows) (q Question, err error) {
	var content, answer, ending []byte
	err = rows.Scan(&q.ID, &q.Seq, &q.MachineID, &q.Machine, &q.Session, &q.Status, &content, &answer, &ending, &q.CreatedAt, &q.ExpiresAt, &q.SettledAt, &q.MissedAt,
		&q.ParkedFor, &q.LateYes, &q.RunEnded, &q.PersonID, &q.Person)
	if q.LateYes == Ready && q.ExpiresAt <= s.now().UnixMilli() {
		q.LateYes = Lapsed
	}
	if err == nil {
		err = s.unseal("question "+q.ID, content, &q.Content)
	}
	if err == nil && answer != nil {
		err = s.unseal("answer "+q.ID, answer, &q.Answer)
	}
	if ending == nil {
		q.Ending = q.impliedEnding()
	} else if err == nil {
		err = s.unseal("ending "+q.ID, ending, &q.Ending)
	}
	return q, err
}

// Ask records a question. For a retry it returns the first attempt's, and false.
func (s *Store) Ask(ctx context.Context, r Request) (q Question, isNew bool, err error) {
	if err := checkSession(r.Session); err != nil {
		return q, false, err
	}
	fingerprint := r.fingerprint()
	err = s.write(ctx, func(c *change) error {
		isNew = false
		if fingerprint != nil {
			q, err = one(c.ctx, c.tx, s.scanQuestion, selectQuestions+`WHERE request_hash = $1`, fingerprint)
			if !errors.Is(err, ErrNotFound) {
				return err
			}
		}
		isNew = true
		q = Question{
			ID: wire.NewUUID(), MachineID: r.Machine.ID, Machine: r.Machine.Name, Session: r.Session, Content: r.Content,
			PersonID: r.Machine.PersonID, Person: r.Machine.Person, CreatedAt: c.now, ExpiresAt: c.now + r.Life.Milliseconds(),
		}
		if q.Attended {
			q.ExpiresAt += Grace.Milliseconds()
		}
		if err := s.admit(c, &q, r.Ending); err != nil {
			return err
		}
		return s.insert(c, q, fingerprint)
	})
	return q, isNew, err
}

// admit gives a new question its first status.
func (s *Store) admit(c *change, q *Question, told *wire.Ending) error {
	var devices, waiting int64
	var stoppedBy sql.NullString
	err := c.tx.QueryRowContext(c.ctx, `SELECT
		(SELECT COUNT(*) `+answerers+` AND NOT ($5 AND p.id = $2)),
		(SELECT COUNT(*) FROM questions WHERE machine_id = $3 AND person_id = $2 AND status = 'pending'),
		(SELECT MIN(set_by) FROM kills WHERE machine_id IN ('', $3) AND session IN ('', $4)),
		(`+lastCursor+`) + 1`, s.devicesSince(), q.PersonID, q.MachineID, q.Session, q.NeedsOther).Scan(&devices, &waiting, &stoppedBy, &q.Seq)
	switch {
	case err != nil:
		return err
	case told != nil:
		q.Ending = *told
	case q.Type == Notice:
		q.Status = Told
	case stoppedBy.Valid:
		q.Ending, q.Answer = stoppedAs(stoppedBy.String)
	case devices == 0:
		q.Ending = wire.Ending{Status: Unheard, Cause: wire.ByNoDevice}
	case waiting >= MaxPending:
		return invalid("this machine already has %d questions waiting", MaxPending)
	default:
		q.Status = Pending
		return nil
	}
	q.SettledAt = c.now
	return nil
}

func (s *Store) insert(c *change, q Question, fingerprint any) error {
	err := c.exec(`INSERT INTO questions (id, seq, machine_id, machine, session, request_hash, status, content, answer, created_at, expires_at, settled_at, ending, person_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`,
		q.ID, q.Seq, q.MachineID, q.Machine, q.Session, fingerprint, string(q.Status),
		s.seal("question "+q.ID, q.Content), s.sealAnswer(q), q.CreatedAt, q.ExpiresAt, q.SettledAt, s.sealEnding(q), q.PersonID)
	if err != nil {
		return err
	}
	if err := s.sawRun(c, Scope{q.MachineID, q.Session}, q.Agent, q.Place); err != nil {
		return err
	}
	if err := c.recordQuestion("question", q); err != nil {
		return err
	}
	return c.log(EventAsked, q.ID)
}

// Question returns one of a machine's own questions.
func (s *Store) Question(ctx context.Context, machineID, id string) (Question, error) {
	return one(ctx, s.reader, s.scanQuestion, selectQuestions+`WHERE id = $1 AND machine_id = $2`, lookup(id), machineID)
}

func (s *Store) ownQuestion(c *change, machineID, id string) (Question, error) {
	return one(c.ctx, c.tx, s.scanQuestion, selectQuestions+`WHERE id = $1 AND machine_id = $2`, lookup(id), machineID)
}

// AnyQuestion returns a question, whichever machine asked it.
func (s *Store) AnyQuestion(ctx context.Context, id string) (Question, error) {
	q, err := one(ctx, s.reader, s.scanQuestion, selectQuestions+`WHERE id = $1`, lookup(id))
	q.expireBy(s.now().UnixMilli())
	return q, err
}

// Pending returns the oldest questions that can still be answered, and how many there are in all.
// Parked ones come last, since they can wait.
func (s *Store) Pending(ctx context.Context, reach Reach, limit int) (list []Question, total int, err error) {
	open := `WHERE status = 'pending' AND expires_at > $1 AND` + reach.where("person_id", 2)
	now := s.now().UnixMilli()
	if list, err = all(ctx, s.reader, s.scanQuestion, selectQuestions+open+`ORDER BY parked <> '', seq LIMIT $3`, now, string(reach), limit); err != nil || len(list) < limit {
		return list, len(list), err
	}
	total, err = one(ctx, s.reader, column[int], `SELECT COUNT(*) FROM questions `+open, now, string(reach))
	return list, total, err
}
