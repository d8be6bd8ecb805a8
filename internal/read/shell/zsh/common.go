package zsh

import (
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
)

// Unescape decodes the inside of $'…', as bash does too.
func Unescape(quoted string) string {
	return gap.Unescape(func(texts []string) string {
		decoded, _ := expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Dollar: true, Value: texts[0]}}})
		return decoded
	}, quoted)
}

// AsCommand spells $((…)) as $( ((…)) ), which the reader follows without calculating.
func AsCommand(sum *syntax.ArithmExp) *syntax.CmdSubst {
	command := &syntax.ArithmCmd{Left: sum.Left, Right: sum.Right, X: sum.X}
	return &syntax.CmdSubst{Left: sum.Left, Right: sum.Right, Stmts: []*syntax.Stmt{{Position: sum.Left, Cmd: command}}}
}
