package store

import (
	"fmt"
	"slices"
	"strings"

	"agentgate/internal/sys/git"
)

// A Head is where HEAD or a branch points.
type Head struct {
	Name  Name `json:"name"`            // "HEAD" or "refs/…"
	Value Name `json:"value,omitempty"` // a commit, or for HEAD a branch as "refs/…"; empty if there is no such branch
}

// keptPrefix starts the refs that keep the commits from which a restore moved away.
const keptPrefix = "refs/gate/rewound/"

func (n Name) isRef() bool { return strings.HasPrefix(string(n), "refs/") }

func (h Head) sound() bool {
	return (h.Name == "HEAD" || h.Name.isRef()) && (h.Value == "" || h.Value.isRef() || isHash(string(h.Value)))
}

// Value returns where the head with a name points, and whether it is among heads.
func Value(heads []Head, name Name) (Name, bool) {
	i := slices.IndexFunc(heads, func(h Head) bool { return h.Name == name })
	if i < 0 {
		return "", false
	}
	return heads[i].Value, true
}

// Commit returns the commit that heads have checked out, or "" before the first.
func Commit(heads []Head) string {
	value, _ := Value(heads, "HEAD")
	if value.isRef() {
		value, _ = Value(heads, value)
	}
	return string(value)
}

// ReadHeads returns where HEAD, its branch and the branches among others point now, and the tree of HEAD's commit.
func ReadHeads(repo *git.Repo, others []Head) (heads []Head, tree string, err error) {
	head, branches := Head{Name: "HEAD"}, []string{}
	if branch := repo.Branch(); branch != "" {
		head.Value, branches = Name("refs/heads/"+branch), append(branches, "refs/heads/"+branch)
	} else {
		ids, err := repo.Output("rev-parse", "HEAD", "HEAD^{tree}")
		if err != nil {
			return nil, "", err
		}
		commit, rest, _ := strings.Cut(ids, "\n")
		head.Value, tree = Name(commit), strings.TrimSpace(rest)
	}
	for _, other := range others {
		if other.Name.isRef() && !slices.Contains(branches, string(other.Name)) {
			branches = append(branches, string(other.Name))
		}
	}
	if heads = []Head{head}; len(branches) == 0 {
		return heads, tree, nil
	}
	listed, err := repo.Output(append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(tree)"}, branches...)...)
	for _, branch := range branches {
		_, line, _ := strings.Cut("\n"+listed, "\n"+branch+" ")
		line, _, _ = strings.Cut(line, "\n")
		commit, itsTree, _ := strings.Cut(line, " ")
		if heads = append(heads, Head{Name(branch), Name(commit)}); Name(branch) == head.Value {
			tree = itsTree
		}
	}
	return heads, tree, err
}

// A Move is a head that restoring would point elsewhere.
type Move struct {
	Root string `json:"root"`
	Name Name   `json:"name"`
	From Name   `json:"from,omitempty"`
	To   Name   `json:"to,omitempty"`
}

// Keeps reports whether the move only makes a ref for commits that would otherwise have none.
func (m Move) Keeps() bool { return strings.HasPrefix(string(m.Name), keptPrefix) }

func planMoves(repo *git.Repo, saved []Head) (moves []Move, err error) {
	if len(saved) == 0 {
		return nil, nil
	}
	present, _, err := ReadHeads(repo, saved)
	if err != nil {
		return nil, err
	}
	staying := []string{"--not"}
	for _, head := range saved {
		now, _ := Value(present, head.Name)
		if now == head.Value {
			continue
		}
		moves = append(moves, Move{repo.Root, head.Name, now, head.Value})
		if head.Name.isRef() {
			staying = append(staying, "--exclude="+strings.TrimPrefix(string(head.Name), "refs/heads/"))
		}
		if isHash(string(head.Value)) {
			staying = append(staying, string(head.Value))
		}
	}
	var keeps []Move
	for _, move := range moves {
		if !isHash(string(move.From)) {
			continue
		}
		alone, err := repo.Output(slices.Concat([]string{"rev-list", "-n1", string(move.From)}, staying, []string{"--branches", "--tags", "--glob=" + keptPrefix + "*", "--"})...)
		if err != nil {
			return nil, fmt.Errorf("the commit that was checked out may have gone from the repository (%w)", err)
		}
		if keep := (Move{Root: repo.Root, Name: keptPrefix + move.From[:12], To: move.From}); alone != "" && !slices.Contains(keeps, keep) {
			keeps = append(keeps, keep)
		}
	}
	return append(keeps, moves...), nil
}

// move points a head elsewhere. It fails if a branch is no longer where the plan found it.
func (s *restoring) move(m Move) error {
	name, to := string(m.Name), string(m.To)
	switch {
	case m.To.isRef():
		return s.git(m.Root, "symbolic-ref", "-m", "gate", name, to)
	case to == "":
		return s.git(m.Root, "update-ref", "-d", name, string(m.From))
	case m.Name == "HEAD":
		return s.git(m.Root, "update-ref", "-m", "gate", "--no-deref", name, to)
	}
	return s.git(m.Root, "update-ref", "-m", "gate", name, to, string(m.From))
}

// moveBack takes back move, if it was made and the head has not moved since.
func (s *restoring) moveBack(m Move) error {
	repo, there := Checkout{Root: m.Root}.Repo(s.always)
	if !there {
		return nil
	}
	present, _, err := ReadHeads(repo, []Head{{Name: m.Name}})
	if now, _ := Value(present, m.Name); err != nil || now != m.To {
		return err
	}
	return s.move(Move{m.Root, m.Name, m.To, m.From})
}
