package rewind

import (
	"testing"
	"time"

	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/store"
)

func TestADisksLaggingClockTakesNoChangeFromTheRun(t *testing.T) {
	prompt := time.Now()
	line := timeline{run: checkpoint.Run{Checkpoints: []store.Record{
		{Time: prompt, Checkpoint: &store.Checkpoint{Moment: store.BeforeCall}},
		{Time: prompt.Add(time.Second), Checkpoint: &store.Checkpoint{Moment: store.AtFinish}, Failure: "not saved"},
	}}}
	for after, want := range map[time.Duration]bool{-slack / 2: true, slack: true, -time.Hour: false, 2 * time.Second: false} {
		if got := line.authorOf(change{from: prompt, to: prompt.Add(time.Minute), at: prompt.Add(after)}); got.run != want {
			t.Errorf("%v after the checkpoint: got %+v", after, got)
		}
	}
}
