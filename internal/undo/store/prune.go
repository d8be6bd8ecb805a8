package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"agentgate/internal/sys/state"
)

// Tidy brings the store back within its cap and its age. Only when it is full,
// or once a day, does that cost more than a look at the tally. It gives way to
// any writer, which then does the rest.
func (s *Store) Tidy(ctx context.Context) {
	w, err := s.open()
	if err != nil {
		return // whatever writes reports it
	}
	defer w.close()
	w.ctx = ctx
	if t := readTally(w.tally); t.used <= s.maxBytes && time.Since(time.Unix(t.pruned, 0)) < 24*time.Hour {
		return
	}
	p := &pruning{Writer: w, holdings: map[string]*holding{}, lists: map[string][]string{}, sizes: map[string]int64{}, needed: map[string]bool{}}
	p.survey() // the slow reading, while writers can still work
	if alone, _ := state.Lock(w.writers, false); !alone {
		return
	}
	before := readTally(w.tally)
	used := p.choose(p.survey())
	left := p.sweep(before)
	_ = w.changeTally(func(t *tally) { *t = tally{used + left + t.used - before.used, time.Now().Unix()} })
}

const unlimited = 1 << 62

// A holding is kept or dropped whole: one record, or all of an earlier Gate's notes on a run.
type holding struct {
	record Record    // without its entries
	read   time.Time // the file's time when it was read
	since  time.Time // from which its age counts
	size   int64
	needs  []string // objects and lists, by their names in the store
	opaque bool     // it cannot be read here, and may need any object
}

type pruning struct {
	*Writer
	holdings map[string]*holding
	lists    map[string][]string // what each list needs
	sizes    map[string]int64    // of each object and list
	needed   map[string]bool
	opaque   bool
}

// survey returns all holdings, newest first. It reads only what it has not yet seen.
func (p *pruning) survey() (holdings []*holding) {
	for _, name := range append(p.Names(objects), p.Names(lists)...) {
		if _, known := p.sizes[name]; known {
			continue
		}
		if info, err := os.Lstat(p.Path(name)); err == nil {
			p.sizes[name] = blocks(info.Size())
		}
	}
	names := append(p.RecordNames(Calls), p.Names(Notes)...)
	for _, run := range p.Names(Checkpoints) {
		names = append(names, p.RecordNames(run)...)
	}
	for _, name := range names {
		info, err := os.Lstat(p.Path(name))
		if err != nil {
			continue
		}
		if known := p.holdings[name]; known == nil || !known.read.Equal(info.ModTime()) {
			p.holdings[name] = p.readHolding(name, info)
		}
		holdings = append(holdings, p.holdings[name])
	}
	slices.SortFunc(holdings, func(a, b *holding) int { return b.record.Time.Compare(a.record.Time) })
	return holdings
}

func (p *pruning) readHolding(name string, info fs.FileInfo) *holding {
	h, records := &holding{record: Record{Time: info.ModTime(), Rank: Fleeting}, read: info.ModTime()}, []string{name}
	if info.IsDir() {
		records = p.RecordNames(name)
	}
	for _, name := range records {
		if info, err := os.Lstat(p.Path(name)); err == nil {
			h.size += OnDisk(info.Size())
		}
		record, err := p.Read(name)
		if err != nil {
			h.opaque = h.opaque || !errors.Is(err, errMalformed)
			continue
		}
		h.needs = append(h.needs, needs(record)...)
		for _, list := range record.Lists {
			if _, known := p.lists[lists+"/"+list]; !known {
				entries, err := p.readList(list)
				p.lists[lists+"/"+list] = needs(Record{Entries: entries})
				unreadable := err != nil && !errors.Is(err, errDamaged)
				h.opaque = h.opaque || unreadable
			}
		}
		if record.Entries = nil; !info.IsDir() {
			h.record = record
		}
	}
	h.record.Name, h.since = name, h.record.Time
	if h.record.Seen.After(h.since) {
		h.since = h.record.Seen
	}
	return h
}

func needs(record Record) (names []string) {
	for _, entry := range record.Entries {
		if entry.Object != "" {
			names = append(names, objects+"/"+entry.Object)
		}
	}
	for _, ref := range record.Refs {
		names = append(names, objects+"/"+ref.Pack)
	}
	for _, checkout := range record.Checkouts {
		for _, object := range checkout.Index {
			names = append(names, objects+"/"+object)
		}
		if checkout.Pack != "" {
			names = append(names, objects+"/"+checkout.Pack)
		}
	}
	for _, list := range record.Lists {
		names = append(names, lists+"/"+list)
	}
	return names
}

// SizeOf returns how much of the store the contents of some calls take.
func (s *Store) SizeOf(records []Record) (size int64) {
	counted := map[string]bool{}
	for _, record := range records {
		for _, name := range needs(record) {
			if info, err := os.Lstat(s.Path(name)); err == nil && !counted[name] {
				size, counted[name] = size+blocks(info.Size()), true
			}
		}
	}
	return size
}

// choose keeps what fits, by rank and then newest first, drops the other
// records, and returns the size of what is kept. A large holding that does not
// fit costs no smaller one its place.
func (p *pruning) choose(newestFirst []*holding) (used int64) {
	holdings := slices.DeleteFunc(slices.Clone(newestFirst), func(h *holding) bool { return h.record.Pruned })
	// The person may just have been told that the latest call can be undone.
	latest := slices.IndexFunc(holdings, func(h *holding) bool { return path.Dir(h.record.Name) == Calls && len(h.needs) > 0 })
	kept := map[*holding]bool{}
	keep := func(h *holding, room int64) {
		if h.record.Rank == Promised {
			room = unlimited
		} else if time.Since(h.since) > p.maxAge {
			return
		}
		if kept[h] {
			return
		}
		if size, fits := p.need(h, room); fits {
			used, kept[h], p.opaque = used+size, true, p.opaque || h.opaque
		}
	}
	if latest >= 0 {
		keep(holdings[latest], unlimited)
	}
	slices.SortStableFunc(holdings, func(a, b *holding) int {
		return cmp.Or(cmp.Compare(a.record.Rank, b.record.Rank), b.since.Compare(a.since))
	})
	for _, h := range holdings {
		if h.record.Rank == Lasting {
			keep(h, p.maxBytes/8*7-used)
		} else { // leaving a quarter free spares the next calls from pruning again
			keep(h, p.maxBytes/4*3-used)
		}
	}
	return used + p.drop(newestFirst, kept)
}

// need marks what a holding needs, if that takes no more than room.
func (p *pruning) need(h *holding, room int64) (size int64, fits bool) {
	var marked []string
	var mark func(names []string)
	mark = func(names []string) {
		for _, name := range names {
			if !p.needed[name] && size <= room {
				p.needed[name], marked, size = true, append(marked, name), size+p.sizes[name]
				mark(p.lists[name])
			}
		}
	}
	size = h.size
	if mark(h.needs); size <= room {
		return size, true
	}
	for _, name := range marked {
		delete(p.needed, name)
	}
	return 0, false
}

// drop deletes the records that are not kept, and returns the size of what it
// leaves in their place. A note stays of a project's latest dropped call, so
// that an older one cannot pass for it, and of a run's prompts and finishes,
// which tell the run's changes from the person's.
func (p *pruning) drop(newestFirst []*holding, kept map[*holding]bool) (used int64) {
	folders, noted := map[string]bool{}, map[string]bool{}
	for h := range kept {
		folders[path.Dir(h.record.Name)] = true
	}
	for _, h := range newestFirst {
		record := h.record
		matters := folders[path.Dir(record.Name)] && record.Rank != Fleeting && time.Since(record.Time) <= p.maxAge
		if record.Checkpoint == nil && !kept[h] && !record.Aside {
			matters, noted[record.Project] = matters && !noted[record.Project], true
		}
		switch {
		case kept[h]:
		case matters && record.Pruned:
			used += h.size
		case matters && p.hollow(record) == nil:
			used += OnDisk(0)
		default:
			_ = p.root.RemoveAll(record.Name) // the next pruning tries again
		}
	}
	for _, run := range p.Names(Checkpoints) {
		if !folders[run] {
			_ = p.root.RemoveAll(run)
		}
	}
	return used
}

func (p *pruning) hollow(record Record) error {
	record.Pruned = true
	return p.PutFailure(record, "it was pruned to keep the store within snapshot.max_mb")
}

// sweep deletes what nothing needs, until a writer waits, and returns the size of what it did not get to.
func (p *pruning) sweep(before tally) (left int64) {
	swept, stopped := 0, false
	for name, size := range p.sizes {
		switch {
		case p.needed[name]:
		case stopped, p.opaque && !strings.HasPrefix(path.Base(name), "new-"):
			left += size
		default:
			_ = p.root.RemoveAll(name)
			if swept++; swept%64 == 0 {
				stopped = p.ctx.Err() != nil || readTally(p.tally) != before
			}
		}
	}
	return left
}
