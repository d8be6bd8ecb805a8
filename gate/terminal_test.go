package gate_test

import (
	"strconv"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/testkit/testhome"
)

// A session is one agent run whose host always reports the project "clean". Beside it, "app" has unsaved work.
type session struct {
	*testing.T
	gate       gate.Gate
	host, home string
	calls      int
}

func (s *session) call(action gate.Action) gate.Call {
	s.calls++
	return gate.Call{Host: s.host, Session: "run", ID: strconv.Itoa(s.calls), Dir: s.home + "/clean", Actions: []gate.Action{action}}
}

// send has a command judged, and then tells Gate its outcome, if any.
func (s *session) send(action gate.Action, outcome func(gate.Call) error) {
	s.Helper()
	call := s.call(action)
	s.gate.Check(s.Context(), call)
	if outcome == nil {
		return
	}
	if err := outcome(call); err != nil {
		s.Fatal(err)
	}
}

func (s *session) ran(command string) { s.send(sh(command), s.gate.Ran) }

func (s *session) expect(action gate.Action, want gate.Verdict) gate.Decision {
	s.Helper()
	d := s.gate.Check(s.Context(), s.call(action))
	if d.Verdict != want {
		s.Errorf("%s: got %s, want %s. %s", action.Command, d.Verdict, want, d.Reason)
	}
	return d
}

func in(terminal gate.Terminal, command string) gate.Action {
	action := sh(command)
	action.Terminal = terminal
	return action
}

func TestACommandIsJudgedWhereverItsTerminalMayBe(t *testing.T) {
	home, reset := caseHome(t), sh("git reset --hard")
	testhome.Write(t, home, map[string]string{"Documents/build.sh": "rm -rf ~"})
	for name, steps := range map[string]func(s *session){
		"a cd that ran": func(s *session) {
			s.ran("cd ~/app")
			if d := s.expect(reset, gate.Ask); d.Dir != home+"/app" || !strings.Contains(d.Reason, "the terminal may be in ~/app") {
				s.Errorf("it runs in %s. %s", d.Dir, d.Reason)
			}
			s.ran("cd ~/clean")
			s.expect(reset, gate.Pass)
		},
		"a skipped cd back": func(s *session) {
			s.ran("cd ~/app")
			s.send(sh("cd ~/clean && git push --force origin main"), s.gate.Skipped)
			s.expect(reset, gate.Ask)
		},
		"a skipped cd away": func(s *session) { s.send(sh("cd ~/app"), s.gate.Skipped); s.expect(reset, gate.Pass) },
		"a refused cd away": func(s *session) { s.send(sh("cd ~/app; rm -rf /"), nil); s.expect(reset, gate.Pass) },
		"no word of a cd":   func(s *session) { s.ran("cd ~/app"); s.send(sh("cd ~/clean"), nil); s.expect(reset, gate.Ask) },
		"a cd that may not be reached": func(s *session) {
			s.ran("cd ~/app")
			s.ran("make && cd ~/clean")
			s.expect(reset, gate.Ask)
		},
		"a cd that fails": func(s *session) { s.ran("cd ~/app"); s.ran("cd missing"); s.expect(reset, gate.Ask) },
		"another terminal": func(s *session) {
			s.ran("cd ~/app")
			s.send(in(gate.NewTerminal, "cd ~/clean && sleep 60"), s.gate.LeftRunning)
			s.expect(reset, gate.Ask)
			s.expect(in(gate.NewTerminal, reset.Command), gate.Pass)
		},
		"text typed into another terminal": func(s *session) {
			s.send(in(gate.NewTerminal, "cd ~/app"), s.gate.LeftRunning)
			s.expect(reset, gate.Pass)
			s.expect(in(gate.OpenTerminal, reset.Command), gate.Ask)
			s.expect(in(gate.OpenTerminal, "it's fine"), gate.Pass)
			s.expect(reset, gate.Pass)
		},
		"a terminal left busy": func(s *session) {
			s.send(sh("cd src && npm start"), s.gate.LeftRunning)
			s.ran("cd ../app")
			s.expect(reset, gate.Ask)
		},
		"every kind of effect": func(s *session) {
			s.ran("cd ~/Documents")
			s.expect(sh("echo x > thesis.md"), gate.Ask)
			s.expect(sh("mv thesis.md /tmp"), gate.Ask)
			s.expect(sh("sh build.sh"), gate.Deny)
			s.expect(sh("ls; cat thesis.md; rm -rf dist; git status; git push"), gate.Pass)
			s.ran("cd ../.ssh")
			s.expect(sh("cat id_ed25519"), gate.Ask)
		},
		"a folder that cannot be worked out": func(s *session) {
			s.ran(`cd "$(mystery)"`)
			s.expect(sh("rm -r docs"), gate.Ask)
			s.expect(sh("npm test > out.txt; cd ~/clean && rm -r docs"), gate.Pass)
		},
		"down and up again": func(s *session) {
			s.ran("cd src")
			s.ran("mkdir -p made && cd made && cd ..")
			s.ran("cd ..")
			s.expect(sh("echo x > a.txt"), gate.Pass)
		},
		"one call judged twice": func(s *session) {
			s.ran("cd src")
			call := s.call(sh("cd .."))
			s.gate.Check(s.Context(), call)
			s.gate.Check(s.Context(), call)
			if err := s.gate.Ran(call); err != nil {
				s.Fatal(err)
			}
			s.expect(sh("echo x > a.txt"), gate.Pass)
		},
		"a host that reports its folder": func(s *session) {
			s.host = "claude"
			s.ran("cd ~/Documents")
			s.expect(sh("echo x > a.txt"), gate.Pass)
			s.expect(sh("rm thesis.md"), gate.Ask)
		},
	} {
		t.Run(name, func(t *testing.T) {
			steps(&session{T: t, gate: gate.Gate{Runs: t.TempDir()}, host: "vscode", home: home})
		})
	}
}

func TestADecisionNamesTheFolderOfItsRisk(t *testing.T) {
	home := caseHome(t)
	for command, want := range map[string]string{
		"ls; cd ../clean && git push --force origin main": "/clean", "git -C ../clean push origin main": "/clean",
		"(cd docs && ls); cd db && terraform destroy": "/app/db", "cd db; ssh box.example 'cd /srv && terraform destroy'": "/app/db", "ls": "/app",
	} {
		if d := judge(t, home+"/app", gate.Policy{}, sh(command)); d.Dir != home+want {
			t.Errorf("%s: got %s, want %s", command, d.Dir, want)
		}
	}
}

func TestACdThatCannotBeRememberedIsAskedAbout(t *testing.T) {
	home := caseHome(t)
	s := &session{T: t, gate: gate.Gate{Runs: home + "/.bashrc/runs"}, host: "vscode", home: home}
	if d := s.expect(sh("cd ~/app"), gate.Ask); !strings.Contains(d.Reason, "cannot remember") {
		t.Error(d.Reason)
	}
	s.expect(sh("ls; (cd ~/app && ls)"), gate.Pass)
	s.expect(sh("cd ~/app; rm -rf ~"), gate.Deny)
	s.host = "claude"
	s.expect(sh("cd ~/app"), gate.Pass)
}
