package catalog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/scan"
)

// The functions here try a program that rewrites lines on the secret ones, to see whether a secret is left.

// shownPart is how much of a secret may be printed, as the start of a token is to tell which it is.
const shownPart = 12

// rewriteLines returns text with the gap taken out of each line whose secret rewrite does not leave.
func (in *invocation) rewriteLines(text string, rewrite func(line string) string) string {
	lines := strings.SplitAfter(in.byLines(text), "\n")
	for i, line := range lines {
		label, _ := gap.Find(line, gap.Secret)
		behind, known := in.call.secrets.lineBehind(line)
		if !known || strings.Count(line, string(rune(gap.Secret))) != 1 {
			continue
		}
		if left := rewrite(behind); !holdsPart(left, in.call.secrets.lines[label].secret) {
			lines[i] = gap.New(gap.Unknown, "a line") + "\n"
		}
	}
	return strings.Join(lines, "")
}

func holdsPart(text, secret string) bool {
	size := min(len(secret), shownPart)
	if len(secret) < 2*shownPart {
		size = (len(secret) + 1) / 2
	}
	for i := 0; i+size <= len(secret); i++ {
		if strings.Contains(text, secret[i:i+size]) {
			return true
		}
	}
	return false
}

// cutLines follows cut, unless a range is open at its end.
func cutLines(in *invocation, args argv.Args, text string) string {
	list, separator := args.Value("-c --characters -b --bytes"), ""
	if list == "" {
		list, separator = args.Value("-f --fields"), args.Value("-d --delimiter")
	}
	var ranges [][2]int
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		if last <= 0 || first > last {
			return text
		}
		ranges = append(ranges, [2]int{max(first-1, 0), last})
	}
	if tabs := separator == "" && args.Has("-f --fields"); tabs || args.Has("--complement") {
		return text
	}
	return in.rewriteLines(text, func(line string) string {
		fields := strings.Split(line, separator)
		if len(fields) == 1 {
			return line
		}
		var kept []string
		for _, r := range ranges {
			kept = append(kept, fields[min(r[0], len(fields)):min(r[1], len(fields))]...)
		}
		return strings.Join(kept, separator)
	})
}

// sedReplaces follows one s command.
func sedReplaces(in *invocation, script, text string, extended bool) string {
	if len(script) < 2 || script[0] != 's' {
		return text
	}
	parts := strings.Split(script, script[1:2])
	if len(parts) != 4 || strings.Trim(parts[3], "g") != "" {
		return text
	}
	pattern, ok := parts[1], !gap.In(script)
	if !extended { // where these are plain characters, unless escaped
		pattern = strings.NewReplacer(`\(`, "(", `\)`, ")", `\+`, "+", `\?`, "?", `\{`, "{", `\}`, "}", `\|`, "|",
			"(", `\(`, ")", `\)`, "+", `\+`, "?", `\?`, "{", `\{`, "}", `\}`, "|", `\|`).Replace(pattern)
	}
	wanted, err := regexp.Compile(pattern)
	if !ok || err != nil {
		return text
	}
	with := strings.NewReplacer("$", "$$", "&", "${0}", `\0`, "${0}", `\1`, "${1}", `\2`, "${2}", `\3`, "${3}", `\4`, "${0}").Replace(parts[2])
	return in.rewriteLines(text, func(line string) string {
		if at := wanted.FindStringSubmatchIndex(line); at != nil && parts[3] == "" {
			return line[:at[0]] + string(wanted.ExpandString(nil, with, line, at)) + line[at[1]:]
		}
		return wanted.ReplaceAllString(line, with)
	})
}

// awkLines follows a program that is one /pattern/ or NR==n, one {print $n}, or both.
func awkLines(in *invocation, code, separator, text string) string {
	condition, action, _ := strings.Cut(strings.TrimSpace(code), "{")
	if strings.ContainsAny(action, "{;") || strings.Contains(action, "getline") || !strings.HasSuffix(action, "}") && action != "" {
		return text
	}
	condition = strings.TrimSpace(condition)
	if number, ok := strings.CutPrefix(strings.ReplaceAll(condition, " ", ""), "NR=="); ok {
		text = sedLines(in, number+"p", text, true)
	} else if number, ok := strings.CutPrefix(strings.ReplaceAll(condition, " ", ""), "NR<="); ok {
		text = sedLines(in, "1,"+number+"p", text, true)
	} else {
		text = sedLines(in, condition+"p", text, true)
	}
	n, err := strconv.Atoi(strings.TrimPrefix(strings.Trim(action, " }"), "print $"))
	if err != nil || n < 1 || len(separator) > 1 {
		return text
	}
	return in.rewriteLines(text, func(line string) string {
		fields := strings.Fields(line)
		if strings.TrimSpace(separator) != "" {
			fields = strings.Split(line, separator)
		}
		return strings.Join(fields[min(n-1, len(fields)):min(n, len(fields))], "")
	})
}

// compared returns what a comparison prints of two files: nothing for cmp, and for a plain diff no line that both have.
func compared(in *invocation, files []string) []string {
	isPlain := !slices.ContainsFunc(in.cmd.Args[1:], func(arg string) bool { return strings.HasPrefix(arg, "-") && arg != "-s" })
	switch {
	case !isPlain || len(files) != 2:
		return files
	case in.cmd.name == "cmp":
		return nil
	case in.cmd.name != "diff":
		return files
	}
	count := map[string]int{}
	for i, text := range files {
		for line := range strings.Lines(text) {
			if behind, known := in.call.secrets.lineBehind(line); known {
				count[behind] |= 1 << i
			}
		}
	}
	return slices.DeleteFunc(strings.SplitAfter(files[0]+"\n"+files[1], "\n"), func(line string) bool {
		behind, known := in.call.secrets.lineBehind(line)
		return known && count[behind] == 0b11
	})
}

// passMasksOn puts the masks that a program's script brings in into its output, which may be written over the original.
func passMasksOn(in *invocation, script string) {
	if len(scan.Masks(script)) > 0 {
		in.out.add(script + "\n")
	}
}
