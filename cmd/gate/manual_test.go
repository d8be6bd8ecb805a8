package main

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/adrg/xdg"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/cli"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

// TestManual holds the manual to the product. No shell sees an example, and
// of gate's commands only check, redact and help are run.
func TestManual(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	var pages []string
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		found, _ := filepath.Glob(filepath.Join(root, pattern))
		pages = append(pages, found...)
	}

	m := &manual{home: testhome.New(t)}
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(m.home, ".config")) // as the pages show it, on any system
	xdg.Reload()
	t.Chdir(filepath.Join(m.home, "app"))
	for _, page := range pages {
		for _, s := range readSections(t, page) {
			t.Run(filepath.Base(page)+"#"+s.anchor, func(t *testing.T) {
				checkLinks(t, page, s.prose)
				checkMentions(t, s.prose)
				for _, b := range s.blocks {
					m.checkBlock(t, b)
				}
			})
		}
	}
	if m.verdicts == 0 || m.outputs == 0 {
		t.Errorf("compared %d verdicts and %d outputs; the examples are no longer found", m.verdicts, m.outputs)
	}
}

type manual struct {
	home              string
	verdicts, outputs int // how many were compared
}

// A section runs from one heading to the next.
type section struct {
	anchor, prose string
	blocks        []block
}

type block struct{ language, text string }

var (
	heading     = regexp.MustCompile(`^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	codeSpan    = regexp.MustCompile("`[^`]+`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)|\b(?:src|href)="([^"]+)"`)
	fileComment = regexp.MustCompile(`^# (config\.toml|catalog/\S+\.toml|\.gate\.toml|\.gateignore)\n`)
	commandName = regexp.MustCompile(`^[a-z-]+$`)
	verdict     = regexp.MustCompile(`^ *(pass|allow|ask|deny)\b`)
)

func readSections(t *testing.T, page string) []*section {
	t.Helper()
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	sections := []*section{{}}
	var open *block
	for line := range strings.Lines(strings.ReplaceAll(string(data), "\r\n", "\n")) {
		s := sections[len(sections)-1]
		language, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch title := heading.FindStringSubmatch(line); {
		case isFence && open == nil:
			open = &block{language: language}
		case isFence:
			s.blocks, open = append(s.blocks, *open), nil
		case open != nil:
			open.text += line
		case title != nil:
			anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")
			sections = append(sections, &section{anchor: anchor})
		default:
			s.prose += line
		}
	}
	if open != nil {
		t.Errorf("%s has a code block that is never closed", page)
	}
	return sections
}

func checkLinks(t *testing.T, page, prose string) {
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose, ""), -1) {
		address, err := url.Parse(match[1] + match[2])
		if err != nil {
			t.Error(err)
			continue
		}
		if address.IsAbs() {
			continue
		}
		target := page
		if address.Path != "" {
			target = filepath.Join(filepath.Dir(page), address.Path)
		}
		if _, err := os.Stat(target); err != nil {
			t.Errorf("the link to %s leads to no file", address)
		} else if address.Fragment != "" && !slices.ContainsFunc(readSections(t, target), func(s *section) bool { return s.anchor == address.Fragment }) {
			t.Errorf("the link to %s leads to no heading", address)
		}
	}
}

// checkMentions checks the commands that are named in running text and tables.
func checkMentions(t *testing.T, prose string) {
	for _, span := range codeSpan.FindAllString(prose, -1) {
		words := strings.Fields(strings.NewReplacer("`", "", "[", "", "]", "").Replace(span))
		if len(words) > 1 && words[0] == "gate" && commandName.MatchString(words[1]) {
			checkUsage(t, words[1:])
		}
	}
}

// checkUsage compares a command line with the command's own help.
func checkUsage(t *testing.T, args []string) {
	help, code := runGate([]string{args[0], "--help"}, "")
	if code != 0 {
		t.Errorf("gate %s: %s", strings.Join(args, " "), help)
		return
	}
	usage := regexp.MustCompile(`Usage:\n.*`).FindString(help)
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		if name == "-" || !strings.HasPrefix(name, "-") {
			if strings.Contains(usage, "COMMAND") { // the rest is another program's
				return
			}
			continue
		}
		switch row := regexp.MustCompile(`(?m)^ +(?:-\w, )?` + regexp.QuoteMeta(name) + `( \S+)?  `).FindStringSubmatch(help); {
		case row == nil && name != "--help":
			t.Errorf("gate %s has no flag %s", args[0], name)
		case row != nil && row[1] != "" && !hasValue:
			i++
		}
	}
}

func (m *manual) checkBlock(t *testing.T, b block) {
	switch b.language {
	case "toml", "gitignore":
		checkSettings(t, b.text)
	case "sh", "bash":
		m.checkCommands(t, b.text, "")
	case "console":
		for _, exchange := range strings.Split("\n"+b.text, "\n$ ")[1:] {
			line, output, _ := strings.Cut(exchange, "\n")
			m.checkCommands(t, line, output)
		}
	default:
		for line := range strings.Lines(b.text) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "gate ") {
				m.checkCommands(t, line, "")
			}
		}
	}
}

// checkSettings puts a block where its first line says, by default in
// config.toml, and loads it. It stays there until the section ends.
func checkSettings(t *testing.T, text string) {
	if strings.HasPrefix(text, "# team policy\n") {
		if _, err := config.ParseTeam(text); err != nil {
			t.Errorf("%v, in:\n%s", err, text)
		}
		return
	}
	name := "config.toml"
	if named := fileComment.FindStringSubmatch(text); named != nil {
		name = named[1]
	}
	project, _ := os.Getwd()
	path := state.ConfigPath(name)
	if name[0] == '.' {
		path = filepath.Join(project, name)
	}
	if err := state.WriteFile(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Remove(path) })

	settings, err := config.Load()
	if err == nil {
		_, err = settings.For(project)
	}
	if err == nil && strings.HasPrefix(name, "catalog/") {
		_, err = entry.Parse([]byte(text))
	}
	if err != nil {
		t.Errorf("%v, in:\n%s", err, text)
	}
}

// checkCommands checks each use of gate in a script. Output is what the page shows below it.
func (m *manual) checkCommands(t *testing.T, script, output string) {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(script), "")
	if err != nil {
		t.Errorf("%v, in:\n%s", err, script)
		return
	}
	for _, statement := range file.Stmts {
		var comment, stdin string
		for _, c := range statement.Comments {
			if c.Pos().After(statement.Pos()) {
				comment = c.Text
			}
		}
		for node := range syntax.Preorder(statement) {
			call, ok := node.(*syntax.CallExpr)
			if !ok || len(call.Args) < 2 {
				continue
			}
			switch args := literals(call.Args[1:]); filepath.Base(call.Args[0].Lit()) {
			case "echo":
				stdin = strings.Join(args, " ") + "\n"
			case "gate":
				checkUsage(t, args)
				if args[0] == "check" || args[0] == "redact" {
					m.compare(t, args, stdin, comment, output)
				}
			}
		}
	}
}

// literals removes quotes. A word that only a shell could work out becomes "".
func literals(words []*syntax.Word) (args []string) {
	for _, word := range words {
		text, _ := expand.Literal(nil, word)
		args = append(args, text)
	}
	return args
}

func (m *manual) compare(t *testing.T, args []string, stdin, comment, output string) {
	got, code := runGate(args, stdin)
	got = strings.TrimSpace(strings.ReplaceAll(got, m.home, testhome.CaseHome))
	want := verdict.FindStringSubmatch(comment)
	switch output = strings.TrimSpace(output); {
	case code != 0:
		t.Errorf("gate %q exits with %d:\n%s", args, code, got)
	case output != "":
		if m.outputs++; got != output {
			t.Errorf("gate %q prints\n%s\nand the page shows\n%s", args, got, output)
		}
	case want != nil:
		if m.verdicts++; !strings.HasPrefix(got, want[1]+" ") && !strings.Contains(got, "{\n  \"verdict\": \""+want[1]+`"`) {
			t.Errorf("the page says %s, and gate %q prints\n%s", want[1], args, got)
		}
	}
}

func runGate(args []string, stdin string) (output string, code int) {
	var out strings.Builder
	code = cli.Main(args, strings.NewReader(stdin), &out, &out)
	return out.String(), code
}
