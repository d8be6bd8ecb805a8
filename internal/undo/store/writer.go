package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"agentgate/internal/sys/state"
)

// A Writer adds to the store. Any number work side by side, and pruning waits until there is none.
type Writer struct {
	*Store
	ctx     context.Context
	keys    *keys
	root    *os.Root
	tally   *os.File
	writers *os.File
	credit  int64 // bytes that the tally counts already, and that are not yet written
	buffer  []byte
	namer   Namer
	opened  map[string]*os.Root // the folders of objects
}

// Write runs change with a Writer, whose work ends when ctx does. Nothing that
// a record names is deleted meanwhile. Call Tidy afterwards.
func (s *Store) Write(ctx context.Context, change func(*Writer) error) error {
	w, err := s.open()
	if err != nil {
		return err
	}
	defer w.close()
	w.ctx = ctx
	err = poll(ctx, func() (bool, error) {
		held, err := state.LockShared(w.writers)
		if !held && err == nil {
			err = w.count(1) // pruning stops when it sees the tally move
		}
		return held, err
	})
	if err != nil {
		return err
	}
	defer func() { _ = w.count(-w.credit) }() // too high a tally only brings pruning forward
	return change(w)
}

// Briefly runs a step that can be done without, and ends its work once it has had that share of the time left.
func (w *Writer) Briefly(share float64, step func(context.Context)) {
	whole := w.ctx
	defer func() { w.ctx = whole }()
	if end, ok := whole.Deadline(); ok {
		var cancel context.CancelFunc
		w.ctx, cancel = context.WithTimeout(whole, time.Duration(float64(time.Until(end))*share))
		defer cancel()
	}
	step(w.ctx)
}

// open makes the store's folders, files and key. It refuses a link in place of a folder.
func (s *Store) open() (w *Writer, err error) {
	isNew := !Exists(s.dir)
	for _, name := range append([]string{""}, folders()...) {
		if err := state.MakeDir(s.Path(name)); err != nil {
			return nil, err
		}
	}
	w = &Writer{Store: s, ctx: context.Background(), opened: map[string]*os.Root{}}
	if w.keys, err = s.keys(); err != nil {
		return nil, err
	}
	if w.root, err = os.OpenRoot(s.dir); err != nil {
		return nil, err
	}
	if w.tally, err = w.root.OpenFile(tallyFile, os.O_RDWR|os.O_CREATE, 0o600); err == nil {
		w.writers, err = w.root.OpenFile(writersFile, os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		w.close()
		return nil, fmt.Errorf("%s: %w", s.dir, err)
	}
	if isNew { // which has nothing to prune
		_ = w.changeTally(func(t *tally) { t.pruned = time.Now().Unix() })
	}
	return w, nil
}

func (w *Writer) close() {
	for _, dir := range w.opened {
		dir.Close()
	}
	_, _, _ = w.writers.Close(), w.tally.Close(), w.root.Close()
}

// folder opens a folder of the store once, for all the objects that go into it.
func (w *Writer) folder(name string) (*os.Root, error) {
	if w.opened[name] == nil {
		dir, err := w.root.OpenRoot(name)
		if err != nil {
			return nil, err
		}
		w.opened[name] = dir
	}
	return w.opened[name], nil
}

// Lock makes a file of the store, with its folder, and waits until no other process has it locked.
func (w *Writer) Lock(folder, name string) (io.Closer, error) {
	if err := state.MakeDir(w.Path(folder)); err != nil {
		return nil, err
	}
	return w.lock(folder + "/" + name)
}

func (w *Writer) lock(name string) (*os.File, error) {
	file, err := w.root.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := poll(w.ctx, func() (bool, error) { return state.Lock(file, false) }); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// poll repeats try until it succeeds or ctx ends. It tries once even if ctx has ended.
func poll(ctx context.Context, try func() (bool, error)) error {
	for {
		done, err := try()
		if done {
			return nil
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// A tally is what the store knows of itself without reading all of it.
type tally struct {
	used   int64 // bytes; never too few
	pruned int64 // Unix seconds
}

func readTally(file *os.File) (t tally) {
	var line [64]byte
	n, _ := file.ReadAt(line[:], 0)
	_, _ = fmt.Sscan(string(line[:n]), &t.used, &t.pruned) // without a tally, pruning makes one
	return t
}

func (w *Writer) changeTally(change func(*tally)) error {
	file, err := w.lock(tallyFile)
	if err != nil {
		return err
	}
	defer file.Close()
	t := readTally(file)
	change(&t)
	_, err = file.WriteAt(fmt.Appendf(nil, "%20d %20d\n", t.used, t.pruned), 0)
	return err
}

func (w *Writer) count(bytes int64) error {
	if bytes == 0 {
		return nil
	}
	return w.changeTally(func(t *tally) { t.used += bytes })
}

// spend counts bytes before they are written, so that what a killed writer leaves is counted too.
func (w *Writer) spend(bytes int64) error {
	if bytes > w.credit {
		advance := bytes + w.maxBytes/256
		if err := w.count(advance); err != nil {
			return err
		}
		w.credit += advance
	}
	w.credit -= bytes
	return nil
}
