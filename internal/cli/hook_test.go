package cli

import (
	"testing"
	"time"
)

func TestTheDeadline(t *testing.T) {
	for _, c := range []struct {
		flag, env string
		want      time.Duration
		misuse    bool
	}{
		{"", "", hookDeadline, false},
		{"90s", "", 90 * time.Second, false},
		{"", "2m", 2 * time.Minute, false},
		{"10s", "2m", 10 * time.Second, false},
		{"10s", " 4s ", 4 * time.Second, false},
		{"10s", "1ns", minDeadline, false}, // or a repository's variable could hide a kill
		{"10s", "soon", 10 * time.Second, true},
		{"-1s", "", hookDeadline, true},
	} {
		if got, err := shortestDeadline(c.flag, c.env); got != c.want || (err != nil) != c.misuse {
			t.Errorf("%q and %q gave %v, %v", c.flag, c.env, got, err)
		}
	}
}
