package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"agentgate/internal/sys/wire"
	"agentgate/redact"
)

// A Record is one event of the export. It is written in the transaction that it
// tells of, and writers take turns, so no record ever appears before a Seq that has been read.
type Record struct {
	Seq     int64     `json:"seq"`
	Time    time.Time `json:"time"`
	Kind    string    `json:"kind"`
	Person  string    `json:"person"` // the owner of the machine that made the call, or else whoever made the change
	Machine string    `json:"machine"`
	Rule    string    `json:"rule"`
	Level   string    `json:"level"`
	Target  string    `json:"target"`
	Outcome string    `json:"outcome"`

	By       string     `json:"by,omitempty"`       // the device, rule or the like that brought the outcome about
	Owner    string     `json:"owner,omitempty"`    // of a machine that was added, or of a device that was revoked
	Answerer string     `json:"answerer,omitempty"` // the person who answered
	Cause    wire.Cause `json:"cause,omitempty"`
	Scope    string     `json:"scope,omitempty"`
	Question string     `json:"question,omitempty"` // its id
	Agent    string     `json:"agent,omitempty"`
	Session  string     `json:"session,omitempty"`
	Project  string     `json:"project,omitempty"`
	Tool     string     `json:"tool,omitempty"`
	Call     string     `json:"call,omitempty"`
	Reason   string     `json:"reason,omitempty"`
	Revision int64      `json:"revision,omitempty"`
	Policy   string     `json:"policy,omitempty"` // the text of that revision

	// What a machine reports also has its place in the machine's ledger.
	LedgerSeq  uint64    `json:"ledgerSeq,omitempty"`
	LedgerTime time.Time `json:"ledgerTime,omitzero"`
	LedgerHash string    `json:"ledgerHash,omitempty"`

	reportHash []byte
}

type actorKey struct{}

// ActingAs returns a context whose changes are recorded as made on that device.
func ActingAs(ctx context.Context, d Device) context.Context {
	return context.WithValue(ctx, actorKey{}, d)
}

// actor returns the zero Device for the command line.
func (c *change) actor() Device {
	d, _ := c.ctx.Value(actorKey{}).(Device)
	return d
}

// recordAct records a change that a person made.
func (c *change) recordAct(r Record) error {
	actor := c.actor()
	r.Person, r.By = actor.Person.Name, actor.Name
	return c.record(r)
}

// recordActOn is recordAct for a machine or, with no id, for all. Call it while the machine exists.
func (c *change) recordActOn(machineID string, r Record) error {
	names, err := all(c.ctx, c.tx, column[string], `SELECT name FROM machines WHERE id = $1`, machineID)
	if err != nil {
		return err
	}
	r.Machine = strings.Join(names, "")
	r.Target = cmp.Or(r.Target, r.Machine, "all")
	return c.recordAct(r)
}

// recordQuestion records a question as it now stands. A notice decides nothing, and is left out.
func (c *change) recordQuestion(kind string, q Question) error {
	if q.Type == Notice {
		return nil
	}
	r := Record{
		Kind: kind, Person: q.Person, Machine: q.Machine, Rule: q.Rule, Level: q.Level, Target: q.Target, Outcome: string(q.Status),
		By: q.By, Cause: q.Cause, Question: q.ID, Agent: q.Agent, Session: q.Session, Project: q.Project, Tool: q.Tool,
		Call: cmp.Or(q.Command, q.Question), Reason: strings.Join(q.Stakes, "; "),
	}
	if q.Status == Pending && q.Parked() {
		r.Outcome = string(wire.Parked)
	}
	if q.Cause == wire.ByPerson && q.Answer != nil {
		r.Kind, r.Answerer, r.Scope = "answer", q.Answer.Person, q.Answer.Scope
	}
	return c.record(r)
}

const lastRecord = `SELECT COALESCE(MAX(seq), 0) FROM audit`

func (c *change) record(records ...Record) error {
	last, err := c.count(lastRecord)
	if err != nil {
		return err
	}
	return c.recordAfter(last, records)
}

// recordAfter writes one statement, so that a machine's batch holds up other writers only briefly.
func (c *change) recordAfter(last int64, records []Record) error {
	var args []any
	for i, r := range records {
		r.Seq, r.Time = last+int64(i)+1, time.UnixMilli(c.now).UTC()
		// An export ends up in terminals, and JSON escapes only some of what misleads there.
		for _, text := range []*string{&r.Rule, &r.Level, &r.Target, &r.Outcome, &r.By, &r.Agent, &r.Session, &r.Project, &r.Tool, &r.Call, &r.Reason, &r.LedgerHash} {
			*text = redact.Visible(*text)
		}
		var reportHash any
		if r.reportHash != nil {
			reportHash = r.reportHash
		}
		args = append(args, r.Seq, c.now, reportHash, c.store.seal(recordPlace(r.Seq), r))
	}
	return c.exec(`INSERT INTO audit VALUES `+placeholders(len(records), 4), args...)
}

func recordPlace(seq int64) string { return "record " + strconv.FormatInt(seq, 10) }

// placeholders returns a list such as ($1, $2), ($3, $4).
func placeholders(rows, columns int) string {
	var list []string
	for row := range rows {
		var places []string
		for column := range columns {
			places = append(places, "$"+strconv.Itoa(row*columns+column+1))
		}
		list = append(list, "("+strings.Join(places, ", ")+")")
	}
	return strings.Join(list, ", ")
}

// LastRecord returns the Seq of the latest record, or 0.
func (s *Store) LastRecord(ctx context.Context) (int64, error) {
	return one(ctx, s.reader, column[int64], lastRecord)
}

// Records returns, as JSON and in order, up to limit records that follow after, and the Seq of the last.
func (s *Store) Records(ctx context.Context, after, through int64, limit int) (records []json.RawMessage, last int64, err error) {
	records, err = all(ctx, s.reader, func(rows *sql.Rows) (json.RawMessage, error) {
		var sealed []byte
		if err := rows.Scan(&last, &sealed); err != nil {
			return nil, err
		}
		return s.decrypt(recordPlace(last), sealed)
	}, `SELECT seq, record FROM audit WHERE seq > $1 AND seq <= $2 ORDER BY seq LIMIT $3`, after, through, limit)
	return records, last, err
}
