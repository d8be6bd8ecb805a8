package posix

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/read/shell"
	"agentgate/internal/read/shell/zsh"
)

// A parser returns a script's statements. A shell runs what comes before a
// syntax error, so those statements are returned with it.
type parser func(script string, isZsh bool) ([]*syntax.Stmt, error)

// parse tries the shell's own grammar, and then the other's: the library's zsh is not complete.
func parse(script string, isZsh bool) ([]*syntax.Stmt, error) {
	own, other := parseBash, parseZsh
	if isZsh {
		own, other = other, own
	}
	stmts, err := own(script, isZsh)
	if err == nil {
		return stmts, nil
	}
	if stmts, err := other(script, isZsh); err == nil {
		return stmts, nil
	}
	return stmts, unparsed(script, err)
}

func parseBash(script string, isZsh bool) ([]*syntax.Stmt, error) {
	return parseAs(syntax.LangBash, script, isZsh)
}

func parseZsh(script string, isZsh bool) ([]*syntax.Stmt, error) {
	stmts, err := parseAs(syntax.LangZsh, script, isZsh)
	if err == nil {
		return stmts, nil
	}
	if spelled := zsh.SpellOut(script); spelled != script {
		if stmts, err := parseAs(syntax.LangZsh, spelled, isZsh); err == nil {
			return stmts, nil
		}
	}
	return stmts, err
}

func unparsed(script string, err error) error {
	if hasBackticksInProse(script) {
		err = fmt.Errorf("%w: %w", shell.ErrBackticks, err)
	}
	return fmt.Errorf("the command cannot be parsed (%w)", err)
}

// proseError spots Markdown that only zsh's grammar accepts, as it takes `run(x)` for a pattern.
func proseError(script string) error {
	if !hasBackticksInProse(script) {
		return nil
	}
	if _, err := parseBash(script, true); err != nil {
		return unparsed(script, err)
	}
	return nil
}

// hasBackticksInProse reports whether script would parse, were it not for the
// backticks that it has in double quotes or in a here-document.
func hasBackticksInProse(script string) bool {
	const standIn = "\x01"
	if !strings.Contains(script, "`") || strings.Contains(script, standIn) {
		return false
	}
	stmts, err := parseAs(syntax.LangBash, strings.ReplaceAll(script, "`", standIn), true)
	found := false
	inProse := func(parts []syntax.WordPart) {
		for _, part := range parts {
			if lit, ok := part.(*syntax.Lit); ok && strings.Contains(lit.Value, standIn) {
				found = true
			}
		}
	}
	for _, stmt := range stmts {
		for node := range syntax.Preorder(stmt) {
			if quoted, ok := node.(*syntax.DblQuoted); ok {
				inProse(quoted.Parts)
			} else if redirect, ok := node.(*syntax.Redirect); ok && redirect.Hdoc != nil {
				inProse(redirect.Hdoc.Parts)
			}
		}
	}
	return err == nil && found
}

// maxSkips is how many syntax errors of one file are read around.
const maxSkips = 100

// parseAround is like parse, but goes on after an error, from the next line that is not indented.
func parseAround(script string, isZsh bool) (all []*syntax.Stmt, err error) {
	for range maxSkips {
		var stmts []*syntax.Stmt
		stmts, err = parse(script, isZsh)
		all = append(all, stmts...)
		if err == nil {
			break
		}
		script = nextUnindented(script, lineOf(err))
	}
	return all, err
}

func lineOf(err error) int {
	if fault, ok := errors.AsType[syntax.LangError](err); ok {
		return int(fault.Pos.Line())
	}
	fault, _ := errors.AsType[syntax.ParseError](err)
	return max(1, int(fault.Pos.Line()))
}

// nextUnindented returns script from the first such line after the numbered one.
func nextUnindented(script string, number int) string {
	for line := range strings.Lines(script) {
		if number--; number < 0 && !strings.ContainsAny(line[:1], " \t\r\n") {
			break
		}
		script = script[len(line):]
	}
	return script
}

// parseAs reads one grammar. Words for zsh stay as written, since package zsh expands them.
func parseAs(lang syntax.LangVariant, script string, isZsh bool) (stmts []*syntax.Stmt, failure error) {
	valid := utf8.ValidString(script)
	if !valid {
		script = wrapBytes(script)
	}
	for stmt, err := range syntax.NewParser(syntax.Variant(lang)).StmtsSeq(strings.NewReader(script)) {
		if err != nil {
			failure = err
			break
		}
		stmts = append(stmts, stmt)
	}
	for _, stmt := range stmts {
		if !valid {
			syntax.Walk(stmt, unwrapBytes)
		}
		if !isZsh {
			syntax.Walk(stmt, simplify)
		}
	}
	return stmts, failure
}

// A shell takes any bytes, but the library stops at the first that is not
// UTF-8. So each such byte goes through it as the character byteBase+b.
const byteBase = 0x70000

func isWrapped(r rune) bool { return r&^0xFF == byteBase }

func wrapBytes(script string) string {
	var wrapped strings.Builder
	for script != "" {
		r, size := utf8.DecodeRuneInString(script)
		if r == utf8.RuneError || isWrapped(r) {
			r, size = byteBase+rune(script[0]), 1
		}
		wrapped.WriteRune(r)
		script = script[size:]
	}
	return wrapped.String()
}

func unwrapBytes(node syntax.Node) bool {
	var value *string
	switch node := node.(type) {
	case *syntax.Lit:
		value = &node.Value
	case *syntax.SglQuoted:
		value = &node.Value
	default:
		return true
	}
	var plain []byte
	for _, r := range *value {
		if isWrapped(r) {
			plain = append(plain, byte(r))
		} else {
			plain = utf8.AppendRune(plain, r)
		}
	}
	*value = string(plain)
	return true
}
