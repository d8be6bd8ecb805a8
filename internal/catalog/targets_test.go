package catalog

import (
	"path"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/read/shell/posix"
)

func TestBuiltInTargetsAreWhole(t *testing.T) {
	l := New(exampleMachine{}, "").library
	for _, text := range targetFiles() {
		e, err := entry.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if found := strings.Count(text, targetHeading); found != len(e.Targets) {
			t.Errorf("only %d of %d targets start with their programs", found, len(e.Targets))
		}
		for _, spec := range e.Targets {
			for _, other := range []string{spec.Like, spec.Otherwise} {
				if other != "" && l.baseTarget(other) == nil {
					t.Errorf("%s refers to %s, which has no target", spec.Programs, other)
				}
			}
		}
	}
}

// What isOrdinary passes over must be nothing that a target would match.
func TestTheShortCutKnowsEveryRunnersPatterns(t *testing.T) {
	l := New(exampleMachine{}, "").library
	for program := range strings.SplitSeq(runners, "|") {
		for _, spec := range l.targetsOf(program) {
			patterns := slices.Concat(spec.Migrates, spec.Changes, spec.Tests)
			if slices.Contains(patterns, "") {
				patterns = spec.Patterns
			}
			for _, pattern := range patterns {
				for word := range strings.SplitSeq(pattern[strings.LastIndexByte(pattern, ' ')+1:], "|") {
					if word != "t" && !mentions([]string{word}, dataWords+"|"+testWords) {
						t.Errorf("%s: %q is in neither dataWords nor testWords", program, word)
					}
				}
			}
		}
	}
	if files := strings.Join(l.baseTarget("(tests)").Dotenv, "|"); files != testSettings {
		t.Errorf("test runners read %s", files)
	}
}

// A watchedMachine notes the name of each file that is looked for.
type watchedMachine struct {
	exampleMachine
	seen *[]string
}

func (m watchedMachine) Stat(p string) (isDir, exists bool) {
	*m.seen = append(*m.seen, path.Base(p))
	return m.exampleMachine.Stat(p)
}

func (m watchedMachine) ReadFile(p string) (string, bool) {
	*m.seen = append(*m.seen, path.Base(p))
	return m.exampleMachine.ReadFile(p)
}

func TestOnlyACallWithATargetLooksForSettings(t *testing.T) {
	for command, want := range map[string]bool{
		"ls src; git status; go build ./...; npm run build; node app.js; python3 tool.py; make lint":  false,
		"kubectl get pods; docker ps; docker build .; docker compose logs; aws s3 ls; terraform plan": false,
		"psql -c 'SELECT 1'; mysql -e 'SELECT 1'; prisma generate; rails routes; ssh web uptime":      false,
		"kubectl delete pod a":  true,
		"prisma migrate deploy": true,
	} {
		var seen []string
		New(watchedMachine{seen: &seen}, "").Command(posix.Read, command, exampleDir)
		isSettings := func(name string) bool {
			return entry.Like(".env*|config|config.json|*.cnf|*.conf|*.yml|*.prisma|environment", name)
		}
		if slices.ContainsFunc(seen, isSettings) != want {
			t.Errorf("%s: looked for %q", command, seen)
		}
	}
}
