// Package stamp tells whether a file has changed without reading it.
package stamp

import (
	"io/fs"
	"time"
)

// A Stamp differs after any write to its file that comes once it has settled.
type Stamp struct {
	Modified int64  `json:"modified"`          // in Unix nanoseconds; a program can set it
	Changed  int64  `json:"changed,omitempty"` // which no program can set; 0 on Windows
	Inode    uint64 `json:"inode,omitempty"`   // 0 on Windows
}

// Time returns when the file last changed.
func (s Stamp) Time() time.Time {
	if s.Changed == 0 {
		return time.Unix(0, s.Modified)
	}
	return time.Unix(0, s.Changed)
}

// Settled returns when the disk's clock has moved on. A write before then may leave the stamp as it is.
func (s Stamp) Settled() time.Time {
	changed := s.Time()
	if changed.Nanosecond() == 0 { // a disk that counts in seconds, or in pairs of them
		return changed.Add(2 * time.Second)
	}
	return changed.Add(20 * time.Millisecond)
}

// An Info describes a path without following a link.
type Info struct {
	Name string // set by List
	Mode fs.FileMode
	Size int64
	Stamp
}
