package posix

import (
	"iter"
	"maps"
	"slices"

	"mvdan.cc/sh/v3/expand"
)

// A table holds a state's variables. It is never changed, only copied. It is
// split into shelves so that a copy shares nearly all of them, which keeps a
// script with thousands of variables quick to follow. The nil table is empty.
type table struct {
	shelves [shelfCount]*shelf
	size    int
}

const shelfCount = 64

type shelf struct {
	vars   map[string]expand.Variable
	handed []string // NAME=value for those that a program gets; nil until it is asked for
}

func shelfFor(name string) int {
	var hash uint32
	for i := range len(name) {
		hash = hash*31 + uint32(name[i])
	}
	return int(hash % shelfCount)
}

func (t *table) shelf(i int) map[string]expand.Variable {
	if t == nil || t.shelves[i] == nil {
		return nil
	}
	return t.shelves[i].vars
}

func (t *table) len() int {
	if t == nil {
		return 0
	}
	return t.size
}

func (t *table) lookUp(name string) (expand.Variable, bool) {
	value, ok := t.shelf(shelfFor(name))[name]
	return value, ok
}

func (t *table) get(name string) expand.Variable { return t.shelf(shelfFor(name))[name] }

func (t *table) with(name string, value expand.Variable) *table {
	return t.changed(name, func(vars map[string]expand.Variable) { vars[name] = value })
}

func (t *table) without(name string) *table {
	return t.changed(name, func(vars map[string]expand.Variable) { delete(vars, name) })
}

// changed returns a copy in which change has been applied to the shelf that holds name.
func (t *table) changed(name string, change func(map[string]expand.Variable)) *table {
	var next table
	if t != nil {
		next = *t
	}
	i := shelfFor(name)
	vars := make(map[string]expand.Variable, len(t.shelf(i))+1)
	maps.Copy(vars, t.shelf(i))
	change(vars)
	next.shelves[i], next.size = &shelf{vars: vars}, next.size+len(vars)-len(t.shelf(i))
	return &next
}

// differences yields the names whose values differ between t and u, or that only one of them has.
func (t *table) differences(u *table) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < shelfCount && t != u; i++ {
			if t != nil && u != nil && t.shelves[i] == u.shelves[i] {
				continue
			}
			if slices.ContainsFunc(differing(t.shelf(i), u.shelf(i)), func(name string) bool { return !yield(name) }) {
				return
			}
		}
	}
}

func differing(a, b map[string]expand.Variable) (names []string) {
	for name, value := range a {
		if other, ok := b[name]; !ok || !sameValue(value, other) {
			names = append(names, name)
		}
	}
	for name := range b {
		if _, ok := a[name]; !ok {
			names = append(names, name)
		}
	}
	return names
}

func (t *table) equal(u *table) bool {
	for range t.differences(u) {
		return false
	}
	return true
}

func sameValue(a, b expand.Variable) bool {
	return a.Set == b.Set && a.Str == b.Str && slices.Equal(a.List, b.List) && maps.Equal(a.Map, b.Map)
}
