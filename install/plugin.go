package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"

	"agentgate/internal/sys/jsonedit"
	"agentgate/internal/sys/version"
)

// HasPlugin reports whether Plugin can write one for the host.
func (h Host) HasPlugin() bool { return h.facts.Plugins.Manifest != "" }

// Plugin returns the changes that make dir a plugin which registers Gate. It holds
// settings only: every machine that loads it needs gate where Options.Binary says.
func (h Host) Plugin(dir string, o Options) ([]Change, error) {
	if !h.HasPlugin() {
		return nil, fmt.Errorf("there is no plugin layout for %s", h.Title)
	}
	o.plugin = true
	hooksFile := "hooks/hooks.json"
	if filepath.Dir(h.facts.Plugins.Manifest) == "." {
		hooksFile = "hooks.json"
	}
	manifest := Change{Path: filepath.Join(dir, h.facts.Plugins.Manifest)}
	hooks := Change{Path: filepath.Join(dir, hooksFile)}
	var doc *jsonedit.Document
	var err error
	if manifest.Before, doc, err = load(manifest.Path); err != nil {
		return nil, err
	}
	if name := doc.Get("name"); name != nil && name != "gate" {
		return nil, fmt.Errorf("%s belongs to another plugin; choose another folder", manifest.Path)
	}
	manifest.After = pluginManifest(when(hooksFile == "hooks.json", hooksFile))
	if hooks.Before, doc, err = load(hooks.Path); err != nil {
		return nil, err
	}
	if err := h.registerAs(doc, o); err != nil {
		return nil, err
	}
	hooks.After = doc.Bytes()
	var changes []Change
	for _, change := range []Change{manifest, hooks} {
		if !bytes.Equal(change.Before, change.After) {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// pluginManifest names the hooks' file only where the host would not find it alone.
func pluginManifest(hooksFile string) []byte {
	data, _ := json.MarshalIndent(struct {
		Name        string `json:"name"`
		Version     string `json:"version"`
		Description string `json:"description"`
		Hooks       string `json:"hooks,omitempty"`
	}{"gate", version.String(), "Judges each tool call before it runs.", hooksFile}, "", "  ")
	return append(data, '\n')
}
