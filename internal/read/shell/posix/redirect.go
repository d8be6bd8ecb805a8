package posix

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
)

// A redirection is the files that one statement has open.
type redirection struct {
	*expander
	paths  map[string]string // by descriptor; "" is the transcript
	opened []outputFile
	// copies are the earlier places of standard output, to which zsh writes as well; "" is where it led before.
	copies []string
	fed    bool // standard input has been redirected
}

type outputFile struct {
	path      string
	appending bool
}

// redirected follows a statement with its redirections in place.
func (r *reader) redirected(stmt *syntax.Stmt, s *state, io streams) outcome {
	if len(stmt.Redirs) == 0 {
		return r.dispatch(stmt.Cmd, s, io)
	}
	open := redirection{expander: r.expander(s, io), paths: map[string]string{}}
	if r.zsh && r.piped == stmt {
		open.copies = []string{""}
	}
	for _, redirect := range stmt.Redirs {
		open.add(redirect)
	}
	inner := open.io
	stdout, moved := open.paths["1"]
	if moved {
		inner.out = new(strings.Builder)
	}
	if stmt.Cmd == nil { // $(<file)
		inner.out.WriteString(inner.in.text)
	}
	r.keepsFiles = false
	result := r.dispatch(stmt.Cmd, open.s, inner)
	_, isSimple := stmt.Cmd.(*syntax.CallExpr)
	keepsFiles := r.keepsFiles && isSimple
	r.keepsFiles = false

	for _, file := range open.opened {
		c := r.command(s, io, ">", file.path)
		if file.path == stdout || slices.Contains(open.copies, file.path) {
			r.sys.Write(c, file.path, inner.out.String(), file.appending)
		} else {
			r.sys.Write(c, file.path, gap.New(gap.Unknown, "messages"), file.appending)
		}
	}
	if moved && stdout == "" {
		r.sys.Show(r.command(s, io), inner.out.String())
	}
	if moved && slices.Contains(open.copies, "") {
		io.out.WriteString(inner.out.String())
	}
	if !keepsFiles {
		return result
	}
	*io.in = *inner.in
	return result.each(func(s *state) *state { // exec leaves its files open
		for descriptor, path := range open.paths {
			s = s.with("&"+descriptor, text(path))
		}
		return s
	})
}

func (open *redirection) add(redirect *syntax.Redirect) {
	op := redirect.Op.String()
	descriptor := "1"
	if op[0] == '<' {
		descriptor = "0"
	}
	if redirect.N != nil {
		descriptor = redirect.N.Value
	}
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		open.feed(descriptor, open.document(redirect))
		return
	case syntax.WordHdoc:
		open.feed(descriptor, open.single(expand.Literal, redirect.Word)+"\n")
		return
	}
	for _, path := range open.fields(redirect.Word) { // zsh opens them all
		switch {
		case strings.HasSuffix(op, "&") && strings.Trim(path, "0123456789-") == "":
			open.duplicate(descriptor, path)
		case op[0] == '<':
			open.point(descriptor, path)
			if redirect.Op == syntax.RdrInOut {
				open.opened = append(open.opened, outputFile{path, true})
			}
		default:
			open.point(descriptor, path)
			open.opened = append(open.opened, outputFile{path, strings.Contains(op, ">>")})
		}
	}
}

// feed gives a descriptor text to read.
func (open *redirection) feed(descriptor, text string) {
	if descriptor == "0" {
		if open.fed && open.zsh { // it reads one after the other
			text = open.io.in.text + text
		}
		open.io.in, open.fed = &input{text: text, given: true}, true
		return
	}
	open.paths[descriptor] = "/dev/fd/" + descriptor
	open.sys.Write(open.command(open.s, open.io), open.paths[descriptor], text, false)
}

func (open *redirection) duplicate(descriptor, of string) {
	path, ok := open.paths[of]
	if !ok {
		path = open.s.vars.get("&" + of).Str
	}
	switch {
	case descriptor == "1" && of == "1" && open.zsh:
		open.copies = append(open.copies, "")
	case descriptor == of:
	case path != "" && descriptor == "1" && !ok:
		open.opened = append(open.opened, outputFile{path, true})
		fallthrough
	default:
		open.point(descriptor, path)
	}
}

func (open *redirection) point(descriptor, path string) {
	if before, moved := open.paths[descriptor]; moved && descriptor == "1" && open.zsh {
		open.copies = append(open.copies, before)
	}
	open.paths[descriptor] = path
	if descriptor == "0" && path != "" {
		open.feed(descriptor, open.sys.Read(open.command(open.s, open.io, "<", path), path))
		open.io.in.from = open.together.Inputs
	}
}

// document returns a here-document's text, expanded unless its delimiter is quoted.
func (open *redirection) document(redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	}
	body := redirect.Hdoc.Lit()
	if delimiter := redirect.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		body = open.expandDocument(redirect.Hdoc)
	}
	if redirect.Op != syntax.DashHdoc {
		return body
	}
	var stripped strings.Builder
	for line := range strings.Lines(body) {
		stripped.WriteString(strings.TrimLeft(line, "\t"))
	}
	return stripped.String()
}

func (e *expander) expandDocument(body *syntax.Word) string {
	if e.zsh {
		return e.asZsh().Document(body)
	}
	return e.single(expand.Document, body)
}
