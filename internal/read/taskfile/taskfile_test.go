package taskfile_test

import (
	"strings"
	"testing"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/taskfile"
)

func makeCommands(text, args string) (commands []string) {
	m := taskfile.Makefile{
		Env:     func(name string) string { return gap.New(gap.Unknown, "$"+name) },
		Shell:   func(code string) string { commands = append(commands, code); return "out\n" },
		Include: func(string) string { return "I = included\ninclude again\n" },
	}
	m.Set("FIXED", "given")
	m.Parse(text)
	made := m.Commands(strings.Fields(args))
	return append(commands, made...)
}

func justCommands(text, args string) []string {
	return taskfile.JustCommands(text, strings.Fields(args))
}

// Each row is a file, the arguments, and the commands.
var (
	makefiles = [][3]string{
		{".PHONY: a\na: b c\n\t@one $@\nb: a c\n\t-two\nc: ; three", "", "three; two; one a"},
		{".DEFAULT_GOAL := b\na:\n\tone\nb:\n\ttwo \\\n more", "", "two   more"},
		{"A = 1\nA += 2\nA ?= 3\nFIXED = 4\na:\n\tp $(A) ${FIXED} $$x $(B) $(subst a,b,c)", "a", "p 1 2 given $x $B $(subst)"},
		{"A := 1\nB := $(A)\nC = $(A)\nA := $(A)2\na:\n\tp $(B) $(C)", "a", "p 1 12"},
		{"A := $(shell early)\nB = $(shell never)\na:\n\tp", "a", "early; p"},
		{"A = 1\na: A = 2\na b:\n\tp $(A)", "a b", "p 2; p 1"},
		{"drop-%: stop\n\tp $*\n%.x:\n\tq $*\nstop:\n\tr", "drop-db a.x", "r; p db; q a"},
		{"define D\none\ntwo\nendef\na:\n\t$(D)", "a", "one\n; two\n"},
		{"a:\nifdef X\n\tone\nelse\n\ttwo\nendif", "a", "one; two"},
		{".ONESHELL:\na:\n\tone\n\ttwo", "a", "one\ntwo"},
		{"include x\na:\n\tp $(I)", "a", "p included"},
		{"A = $(A)\na:\n\tp $(A)", "a", "p $(A)"},
		{"%.a: %.b\n\tone\n%.b: %.c\n\ttwo\n%.c: %.d\n\tthree\n%.d:\n\tfour", "x.a", "four; three; two; one"},
		{"A := 12345678\n" + strings.Repeat("A := $(A)$(A)\n", 60) + "a:\n\tp", "a", "p; the rest of the makefile"},
	}
	justfiles = [][3]string{
		{"d := \"x\"\na: b\n  @p {{d}} {{e}}\nb: a\n  q", "", "q; p x {{e}}"},
		{"d := \"x\"\na e='y':\n  p {{ d }} {{e}}", "d=z a", "p z y"},
		{"alias s := a\na d:\n  p {{d}}", "s 1 a 2 a 1", "p 1; p 2"},
		{"a *d:\n  p {{d}}", "a 1 2", "p 1 2"},
		{"a: (b \"x\") c\nb d:\n  p {{d}}\nc:\n  q", "a", "p x; q"},
		{"a:\n  #!/bin/sh\n  p\nb:\n  #!/usr/bin/env python\n  q", "a b", "#!/bin/sh\np"},
	}
)

func TestCommands(t *testing.T) {
	check := func(commands func(text, args string) []string, rows [][3]string) {
		for _, row := range rows {
			if got := gap.Show(strings.Join(commands(row[0], row[1]), "; ")); got != row[2] {
				t.Errorf("%q with %q\n got %q\nwant %q", row[0], row[1], got, row[2])
			}
		}
	}
	check(makeCommands, makefiles)
	check(justCommands, justfiles)
}

func FuzzCommandsStaySmall(f *testing.F) {
	for _, row := range append(makefiles, justfiles...) {
		f.Add(row[0], row[1])
	}
	f.Add("A := 12345678\n"+strings.Repeat("A := $(A)$(A)\n", 60)+"a:\n\t$(A)", "a")
	f.Add("a%: a%x a%y\n\tp", "ab")
	f.Add("d := \""+strings.Repeat("x", 4000)+"\"\na:\n  "+strings.Repeat("{{d}}", 10_000), "a")
	f.Fuzz(func(t *testing.T, text, args string) {
		if size := len(strings.Join(append(makeCommands(text, args), justCommands(text, args)...), "")); size > 64<<20 {
			t.Errorf("%d bytes of commands", size)
		}
	})
}
