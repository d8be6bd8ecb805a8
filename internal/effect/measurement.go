package effect

// A Measurement is what came of looking at what an effect would cost.
// The zero value is not known, so that forgetting to look is never safe.
type Measurement struct {
	Result Result
	Cause  error // why it is not known; nil if nobody has looked yet
}

// A Result is one of the three things that a measurement can say.
type Result int

// The results.
const (
	NotKnown Result = iota // a bound was hit, something could not be read, or nobody has looked
	NothingAtStake
	SomethingAtStake
)

// Why puts into words why the result is not known.
func (m Measurement) Why() string {
	if m.Cause == nil {
		return "it was not measured"
	}
	return m.Cause.Error()
}

// Conclude sets the stake's Cost from what has been found. problem is what
// ended the looking early, if anything did. An earlier problem stands.
func (s *Stake) Conclude(problem error) {
	switch {
	case s.Cost.Cause != nil:
	case problem != nil:
		s.Cost = Measurement{NotKnown, problem}
	case len(s.Lost) > 0 || len(s.Refs) > 0 || len(s.Leaks) > 0 || s.Trunk != "":
		s.Cost = Measurement{Result: SomethingAtStake}
	default:
		s.Cost = Measurement{Result: NothingAtStake}
	}
}
