package catalog

import (
	"net/url"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/stakes/scan"
	"agentgate/internal/sys/pathname"
	"agentgate/redact"
)

// Reading a secret is not yet revealing it. Its content is a gap, which counts
// when it reaches the transcript, the network or a file of another name.

// A secretTrail is where a call's secrets have been so far.
type secretTrail struct {
	printers map[string]effect.Origin // the latest command to print each secret
	loaded   string                   // a secret file that was read into the environment
	files    map[string]string        // the path of each secret file, by its gap's label
	lines    map[string]secretLine    // by their gaps' labels
}

// notePrinter remembers a finished command that prints a secret, unless it only passes it on.
func (t *secretTrail) notePrinter(in *invocation) {
	secret, ok := gap.Find(in.out.String(), gap.Secret)
	if !ok {
		return
	}
	if _, passedOn := gap.Find(in.cmd.Stdin, gap.Secret); !passedOn || t.printers[secret].Args == nil {
		t.printers[secret] = in.origin()
	}
}

// show records that text reaches the agent's transcript.
func (in *invocation) show(text string) { in.reveal(text, "shows", "to the agent") }

// send records that text leaves the machine.
func (in *invocation) send(text, to string) { in.reveal(text, "sends", "to "+gap.Show(to)) }

// sendsLiteral records a credential that is spelled out in text which leaves the machine.
func (in *invocation) sendsLiteral(text, where string) {
	if plain, err := url.QueryUnescape(text); err == nil && plain != text {
		text += " " + gap.Inert(plain)
	}
	for _, match := range redact.Find(text) {
		if match.Certain && match.Name != "signature" { // a signed URL is made to be fetched
			in.credentialSent(match.Name, where)
			return
		}
	}
}

// posts is send for a message or a body, where a token that is spelled out has no business unless it is the host's own.
func (in *invocation) posts(text, host string) {
	in.send(text, host)
	if vendor, ok := scan.ForeignToken(text, host); ok {
		in.credentialSent(vendor, "to "+gap.Show(host))
	}
}

func (in *invocation) credentialSent(name, where string) {
	in.emit(effect.Effect{
		Kind: effect.Reveal, Target: "a credential", Level: effect.Risky, Rule: "credential-sent",
		Does: "sends a credential (" + name + ") " + where, Instead: "Leave the credential out.",
	})
}

func (in *invocation) reveal(text, verb, where string) {
	secret, ok := gap.Find(text, gap.Secret)
	if !ok {
		return
	}
	e := effect.Effect{
		Kind: effect.Reveal, Target: secret, Level: effect.Risky, Rule: "secret", Origin: in.origin(),
		Does:    verb + " a secret (" + secret + ") " + where,
		Instead: "Let the program that needs the secret read it, or check that it is set without printing it.",
	}
	if line, ok := in.call.secrets.lines[secret]; ok {
		e.Target = line.file
	}
	if printer, ok := in.call.secrets.printers[secret]; ok && len(in.cmd.Args) == 0 {
		e.Origin = printer
	}
	in.call.sink.add(e)
}

// environment gives the variables that a command finds set. Only the few that
// are the same in the agent's terminal as in this process are taken as known.
func (a *Analysis) environment() shell.Env {
	return func(name string) string {
		home := a.machine.Home()
		switch upper := strings.ToUpper(name); {
		case name == "HOME" || upper == "USERPROFILE":
			return home
		case name == "TMPDIR" || name == "TEMP" || name == "TMP":
			return a.machine.Temp()
		case name == "USER" || name == "LOGNAME" || name == "SHELL" || strings.HasPrefix(name, "XDG_") || windowsFolder(upper, home) != "":
			if value := a.machine.Getenv(name); value != "" {
				return gap.Inert(pathname.FromWindows(value))
			}
			if folder := windowsFolder(upper, home); folder != "" {
				return folder
			}
		case name == "HOME root":
			return "/root"
		case strings.HasPrefix(name, "HOME "): // ~name
			return pathname.Dir(home) + "/" + name[len("HOME "):]
		case redact.SecretName(name):
			return gap.New(gap.Secret, "$"+name)
		}
		if a.machine.Getenv(name) == "" {
			return gap.Unset("$" + name)
		}
		return outside(name)
	}
}

func outside(name string) string { return gap.New(gap.Unknown, "$"+name) }

func windowsFolder(name, home string) string {
	switch name {
	case "APPDATA":
		return home + "/AppData/Roaming"
	case "LOCALAPPDATA":
		return home + "/AppData/Local"
	case "SYSTEMDRIVE", "HOMEDRIVE":
		return "C:"
	case "SYSTEMROOT", "WINDIR":
		return "C:/Windows"
	case "PROGRAMFILES":
		return "C:/Program Files"
	case "PROGRAMFILES(X86)":
		return "C:/Program Files (x86)"
	case "PROGRAMDATA", "ALLUSERSPROFILE":
		return "C:/ProgramData"
	}
	return ""
}

// environ returns the environment as env prints it, so that a filter after it
// can be judged by the lines it lets through.
func (in *invocation) environ() string {
	if in.place.scrap || in.place.cleared {
		return outside("environment") + "\n"
	}
	if in.place.remote != "" {
		return gap.New(gap.Secret, "the environment of "+in.place.remote) + "\n"
	}
	var text strings.Builder
	for _, pair := range in.call.machine.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		text.WriteString(name + "=" + valueOf(name, value) + "\n")
	}
	if in.call.secrets.loaded != "" {
		text.WriteString(gap.New(gap.Secret, in.call.secrets.loaded) + "\n")
	}
	return text.String()
}

// valueOf returns a variable's value, or a gap if that is a secret.
func valueOf(name, value string) string {
	if value != "" && redact.SecretName(name) || len(redact.Find(value)) > 0 && !strings.HasSuffix(name, "PATH") {
		return gap.New(gap.Secret, "$"+name)
	}
	return strings.ReplaceAll(value, "\n", " ")
}

// hideValues replaces the secret values in a file of assignments with gaps.
func hideValues(text string) string {
	var hidden strings.Builder
	for line := range strings.Lines(text) {
		left, value, ok := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
		plain := ok && !strings.ContainsAny(value, "$`;&|<>")
		if name := strings.TrimPrefix(left, "export "); plain && gap.In(valueOf(name, value)) {
			line = left + "=" + valueOf(name, value) + "\n"
		}
		hidden.WriteString(line)
	}
	return hidden.String()
}

// loadSecrets handles eval "$(cat .env)": lines that are a secret and nothing else set variables.
func loadSecrets(in *invocation, code string) string {
	secret, ok := gap.Find(code, gap.Secret)
	if ok && strings.TrimSpace(gap.Replace(code, "")) == "" && entry.Like("*.env*", secret) {
		in.call.secrets.loaded = secret
		return ""
	}
	return code
}
