package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/applescript"
)

func osascript(in *invocation) {
	args := in.cmd.parseInOrder("-e -l -s")
	isJavaScript := strings.EqualFold(args.Value("-l"), "JavaScript") || strings.HasSuffix(args.Word(0), ".js")
	switch code := args.Values("-e"); {
	case code != nil:
		runAppleScript(in, strings.Join(code, "\n"), isJavaScript)
	case len(args.Operands) > 0:
		in.withCode(args.Word(0), func(inner *invocation, text string) { runAppleScript(inner, text, isJavaScript) })
	default:
		runAppleScript(in, in.cmd.Stdin, isJavaScript)
	}
}

func runAppleScript(in *invocation, code string, isJavaScript bool) {
	if !in.visible(code) || !in.call.budget.Text(len(code)) {
		return
	}
	if code != "" && strings.TrimSpace(gap.Replace(code, "")) == "" {
		in.unknown("runs AppleScript that cannot be worked out")
	}
	in.cmd.Stdin = ""
	script := applescript.Read(code, isJavaScript)
	for _, does := range slices.Compact(script.Harms) {
		in.change(effect.Risky, "applescript", does, "Use a shell command, which Gate can judge, or ask the person to do it.")
	}
	for _, command := range script.Commands {
		in.shell(command)
	}
}
