package install

import (
	"bytes"
	"fmt"

	"agentgate/internal/sys/jsonedit"
)

// Managed returns the host as an administrator sets it up, if it has settings for that. Install,
// Uninstall and File then work on those, which hold for every user and need root to change.
func (h Host) Managed() (Host, bool) {
	facts, hooks := *h.facts, *h.hooks
	facts.Switches, facts.Doubtful = hooks.ManagedOff, nil
	hooks.UserFile, hooks.Shared, hooks.Approvals, hooks.Overriding = hooks.ManagedFile, false, "", nil
	h.facts, h.hooks, h.managed, h.Next = &facts, &hooks, true, "Restart it."
	return h, hooks.ManagedFile != ""
}

// Registered reports whether the user's settings or the managed ones start Gate. It runs nothing.
func (h Host) Registered() bool {
	managed, has := h.Managed()
	return h.registers("") || has && managed.registers("")
}

// forceOn sets, in managed settings, the switch with which a user could turn hooks off.
func (h Host) forceOn(doc *jsonedit.Document) error {
	key, value := h.hooks.ManagedOn.Key, h.hooks.ManagedOn.Value
	switch {
	case !h.managed || key == nil || doc.Get(key...) == value:
		return nil
	case doc.Has(key...):
		return doc.Replace(value, key...)
	}
	return doc.Default(value, key...)
}

// requirement keeps a user's config from turning Codex's hooks off.
const requirement = "\n# Added by gate install --managed.\n[features]\nhooks = true\n"

// Require returns the change that adds, or with false takes away, the requirement that a managed host runs hooks at all.
func (h Host) Require(on bool) ([]Change, error) {
	path := h.facts.Locate(h.hooks.Requirements)
	if path == "" {
		return nil, nil
	}
	text, err := read(path)
	change := Change{Path: path, Before: text}
	switch {
	case err != nil:
		return nil, err
	case !on:
		if change.After = bytes.Replace(text, []byte(requirement), nil, 1); len(change.After) == len(text) {
			return nil, nil
		}
		change.After = when(len(change.After) > 0, change.After)
	case lookUp(path, []string{"features", "hooks"}) == true:
		return nil, nil
	case bytes.Contains(text, []byte("features")) || bytes.Contains(text, []byte("feature_requirements")):
		return nil, fmt.Errorf("%s sets features already, and is left alone; add hooks = true there, and run this again", path)
	default:
		change.After = append(bytes.Clone(text), requirement...)
	}
	return []Change{change}, nil
}
