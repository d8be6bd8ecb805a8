package catalog

import (
	"path"
	"strconv"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/scan"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
	"agentgate/redact"
)

// A file of any name may hold a credential, and a file of secrets has lines that hold none.
// So a gap may stand for one line's secret, and a filter is judged by the lines that it lets through.

// A secretLine is what such a gap stands for.
type secretLine struct {
	file, text, secret string
	byContent          bool // the file's name does not mark it, so a copy will be known as well as it is
}

// hideLine returns the gap for a secret on a line of a file.
func (t *secretTrail) hideLine(number int, line secretLine) string {
	label := "line " + strconv.Itoa(number) + " of " + line.file
	if !line.byContent {
		label = line.file + ", line " + strconv.Itoa(number)
	}
	return t.hide(label, line) + intact
}

func (t *secretTrail) hide(label string, line secretLine) string {
	hidden := gap.New(gap.Secret, label)
	if t.lines == nil {
		t.lines = map[string]secretLine{}
	}
	t.lines[gap.Show(hidden)] = line
	return hidden
}

// intact follows the gap for a line: it is an Unknown gap with no label. Deriving text from several
// lines keeps the first one's gap and drops this, so a gap without it may stand for more than its line.
const intact = string(rune(gap.Unknown))

// lineBehind returns a line as it is in its file.
func (t *secretTrail) lineBehind(line string) (text string, known bool) {
	label, hidden := gap.Find(line, gap.Secret)
	if !hidden {
		return line, true
	}
	behind, known := t.lines[label]
	return behind.text, known && strings.Contains(line, gap.New(gap.Secret, label)+intact)
}

// knownByName returns the first secret in text that Gate would not know again by its content.
func (t *secretTrail) knownByName(text string) string {
	for {
		label, ok := gap.Find(text, gap.Secret)
		if !ok || !t.lines[label].byContent {
			return text
		}
		_, text, _ = strings.Cut(text, string(rune(gap.Secret)))
	}
}

// hideCredentials returns the text of a plain file with a gap in place of each credential.
func (in *invocation) hideCredentials(file, text string) string {
	var hidden strings.Builder
	done, number := 0, 1
	for _, m := range scan.Credentials(file, text) {
		number += strings.Count(text[done:m.Start], "\n")
		hidden.WriteString(text[done:m.Start])
		done = m.Start
		for part := range strings.Lines(text[m.Start:m.End]) {
			line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:done], '\n')+1:], "\n")
			hidden.WriteString(in.call.secrets.hideLine(number, secretLine{in.shortName(file), line, strings.TrimSpace(part), true}))
			if done += len(part); strings.HasSuffix(part, "\n") {
				hidden.WriteByte('\n')
				number++
			}
		}
	}
	if done == 0 {
		return text
	}
	return hidden.String() + text[done:]
}

// shortName gives a file from the command's folder, or from home.
func (in *invocation) shortName(file string) string {
	home := in.call.machine.Home()
	if rel, ok := pathname.Rel(in.cmd.Dir, pathname.Clean(file)); ok && in.cmd.Dir != home {
		return rel
	}
	if rel, ok := pathname.Rel(home, pathname.Clean(file)); ok {
		return "~/" + rel
	}
	return file
}

// byLines returns text with each file of secrets that stands whole in it taken apart into its lines.
func (in *invocation) byLines(text string) string {
	name, ok := gap.Find(text, gap.Secret)
	file := in.call.secrets.files[name]
	if !ok || file == "" || strings.TrimSpace(text) != gap.New(gap.Secret, name) {
		return text
	}
	if !strings.Contains(path.Base(name), "env") && strings.ContainsAny(name[:1], "~/") {
		return text // the person's keys are no project's settings
	}
	content, ok := in.call.machine.ReadFile(file)
	if !ok || in.call.changed(file) {
		return text
	}
	return in.hideSettings(name, content)
}

// changed reports whether the call has altered a file, so that what is on the disk says little.
func (a *Analysis) changed(file string) bool {
	for i := range a.Effects {
		if e := &a.Effects[i]; e.Kind.Alters() && pathname.Clean(e.Target) == pathname.Clean(file) {
			return true
		}
	}
	return false
}

// hideSettings returns a file of secrets with a gap on each line but those that plainly hold none.
func (in *invocation) hideSettings(name, content string) string {
	var hidden strings.Builder
	number := 0
	for line := range strings.Lines(content) {
		number++
		left, value, assigned := strings.Cut(strings.TrimSpace(line), "=")
		isRemark := !assigned && (left == "" || left[0] == '#' || left[0] == '[') && isOrdinary(left) && redact.String(left) == left
		if isRemark || assigned && isPlainSetting(left, value) {
			hidden.WriteString(line)
			continue
		}
		if assigned && isOrdinary(left) {
			hidden.WriteString(left + "=")
		} else {
			value = strings.TrimSpace(line)
		}
		if found := redact.Find(value); len(found) == 1 {
			value = value[found[0].Start:found[0].End]
		}
		hidden.WriteString(in.call.secrets.hideLine(number, secretLine{file: name, text: strings.TrimRight(line, "\r\n"), secret: strings.Trim(value, `"' `)}) + "\n")
	}
	return hidden.String()
}

func isPlainSetting(left, value string) bool {
	name := strings.TrimSpace(strings.TrimPrefix(strings.TrimLeft(left, "# "), "export "))
	if strings.Trim(value, `"' `) == "" {
		return isOrdinary(name)
	}
	return !redact.SecretName(name) && isOrdinary(name) && isOrdinary(value) && len(redact.Find(name+"="+value)) == 0
}

// isOrdinary reports whether text is only words and numbers, with no long run that mixes them.
func isOrdinary(text string) bool {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyz"
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t_-.,:/@\"'#[]${}", r) }) {
		isWord := len(run) <= 20 && (strings.Trim(run[1:], letters) == "" || strings.Trim(run, strings.ToUpper(letters)) == "")
		isNumber := len(run) <= 12 && strings.Trim(run, digits) == ""
		if len(run) >= 8 && !isWord && !isNumber {
			return false
		}
	}
	return true
}

// Bounds on reading the files of a folder to find a credential.
const (
	maxScannedFiles = 3000
	maxScannedBytes = 16 << 20
)

// secretsBelow returns the first secret that keep lets through from the files that a program opens
// below a folder. Files of secrets are found at any depth. With byContent, others are read too.
func (in *invocation) secretsBelow(dir string, filter *effect.Filter, byContent bool, keep func(file, text string) string) (found string) {
	target, remote := in.disk().follow(dir)
	if remote != "" || gap.In(target) {
		return ""
	}
	files, size := 0, 0
	secretIn := func(file string) string {
		if wellknown.Secrecy(file) != wellknown.Plain {
			if name, ok := in.call.machine.Secret(file, false); ok {
				return keep(file, in.call.secrets.hideFile(name, file))
			}
		}
		if files++; !byContent || files > maxScannedFiles || size > maxScannedBytes || isMedia(file) {
			return ""
		}
		text, _ := in.call.machine.ReadFile(file)
		size += len(text)
		return keep(file, in.hideCredentials(file, text))
	}
	in.call.machine.FirstFile(in.call.machine.Resolve(target), filter, func(file string) bool {
		label, ok := gap.Find(secretIn(file), gap.Secret)
		if ok {
			found = gap.New(gap.Secret, label)
		}
		return ok
	})
	return found
}

// hideFile returns the gap for a whole file of secrets.
func (t *secretTrail) hideFile(name, file string) string {
	if t.files == nil {
		t.files = map[string]string{}
	}
	t.files[name] = file
	return gap.New(gap.Secret, name)
}

func isMedia(file string) bool {
	const media = " .png .jpg .jpeg .gif .webp .ico .pdf .zip .gz .woff .woff2 .ttf .mp4 .mp3 .pyc .o .so .class .jar .wasm "
	return strings.Contains(media, " "+path.Ext(file)+" ")
}

// packed is readTree for a folder that may leave the machine, without the files that patterns exclude.
func (in *invocation) packed(p string, excluded []string) string {
	text := in.readTree(p)
	secret, named := gap.Find(text, gap.Secret)
	for _, pattern := range excluded {
		if named && nameMatches(path.Base(pattern), secret) {
			text, named = gap.New(gap.Unknown, p), false
		}
	}
	if named || !in.disk().isDir(p) {
		return text
	}
	return text + in.secretsBelow(p, &effect.Filter{Except: excluded}, true, keepAll)
}

func keepAll(_, text string) string { return text }

// secretAmong returns a credential in one of the files that a wildcard matches.
func (in *invocation) secretAmong(pattern string) string {
	if strings.Contains(pattern, "**") {
		return in.secretsBelow(pattern, &effect.Filter{}, true, keepAll)
	}
	files := in.disk().expand(pattern)
	for _, file := range files[:min(len(files), maxScannedFiles)] {
		if label, ok := gap.Find(in.peek(file), gap.Secret); ok {
			return gap.New(gap.Secret, label)
		}
	}
	return ""
}
