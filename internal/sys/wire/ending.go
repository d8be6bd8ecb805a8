package wire

// Protocol is the version of Gate's additions to Pushary's protocol. A server
// names it in its status reply, and a hook uses no addition without it.
const Protocol = 2

// The codes in a 401 from gate-server, which tell it from a proxy's.
const (
	KeyRevoked = "key_revoked" // a person ended the key
	KeyUnknown = "key_unknown" // the server has no record of it
)

// A Status is what has become of a question.
type Status string

// The statuses.
const (
	Pending        Status = "pending"
	Approved       Status = "approved"
	ApprovedByRule Status = "approved_by_rule"
	Denied         Status = "denied"
	Deferred       Status = "deferred"  // left to whoever is at the desk
	Answered       Status = "answered"  // with a choice or with text
	Stopped        Status = "stopped"   // by a kill switch
	Withdrawn      Status = "withdrawn" // nothing waits for the answer any longer
	Expired        Status = "expired"
	Unheard        Status = "unheard" // no device was signed in
	Parked         Status = "parked"  // by its hook; the question itself stays Pending
	Told           Status = "told"    // a notice, which takes no answer
)

// A Cause is what ended a question.
type Cause string

// The causes.
const (
	ByPerson   Cause = "person"
	ByKill     Cause = "kill"
	ByRule     Cause = "rule"
	BySilence  Cause = "silence" // the wait ran out, and the policy said what follows
	ByHook     Cause = "hook"    // the asker took the question back
	ByGone     Cause = "gone"    // the asker stopped listening without a word
	ByRevoked  Cause = "revoked" // the machine's key was ended
	ByNoDevice Cause = "no_device"
)

// An Ending is how a question ended. The card, the history and the ledger all show this one value.
type Ending struct {
	Status Status `json:"status"`
	Cause  Cause  `json:"cause,omitempty"`
	By     string `json:"by,omitempty"` // the device or the rule, if there is one to name
}

// String gives the words for people, such as "Approved by Pixel".
func (e Ending) String() string {
	words := e.Status.words()
	switch {
	case e.Cause == ByRule && e.By != "":
		return "Approved by the rule " + e.By
	case e.Cause == BySilence && e.Status != Expired:
		return words + " by the policy, since nobody answered"
	case e.Cause == ByRevoked:
		return words + ", since the machine's key was revoked"
	case e.byDevice() && e.By != "":
		return words + " by " + e.By
	}
	return words
}

func (e Ending) byDevice() bool { return e.Cause == ByPerson || e.Cause == ByKill }

func (s Status) words() string {
	switch s {
	case Pending:
		return "Waiting"
	case Approved:
		return "Approved"
	case ApprovedByRule:
		return "Approved by a rule"
	case Denied:
		return "Denied"
	case Deferred:
		return "Left to the desk"
	case Answered:
		return "Answered"
	case Stopped:
		return "Stopped"
	case Withdrawn:
		return "No longer waiting"
	case Expired:
		return "Timed out"
	case Unheard:
		return "Nobody was signed in"
	case Parked:
		return "Parked"
	case Told:
		return "Notice"
	}
	return string(s)
}
