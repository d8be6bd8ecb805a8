package catalog

import "agentgate/internal/effect/gap"

// inertMachine keeps what is on a machine from passing for a gap.
type inertMachine struct{ Machine }

func (m inertMachine) Environ() []string { return allInert(m.Machine.Environ()) }

func (m inertMachine) ReadFile(path string) (string, bool) {
	text, ok := m.Machine.ReadFile(path)
	return gap.Inert(text), ok
}

func (m inertMachine) Resolve(path string) string { return gap.Inert(m.Machine.Resolve(path)) }

func (m inertMachine) Glob(pattern string) []string { return allInert(m.Machine.Glob(pattern)) }

func (m inertMachine) GitRoot(dir string) (string, bool) {
	root, ok := m.Machine.GitRoot(dir)
	return gap.Inert(root), ok
}

func (m inertMachine) GitBranch(dir string) string { return gap.Inert(m.Machine.GitBranch(dir)) }

func (m inertMachine) GitConfig(dir, key string) string {
	return gap.Inert(m.Machine.GitConfig(dir, key))
}

func (m inertMachine) GitPatch(dir string, args []string) string {
	return gap.Inert(m.Machine.GitPatch(dir, args))
}

func allInert(texts []string) []string {
	for i, text := range texts {
		texts[i] = gap.Inert(text)
	}
	return texts
}
