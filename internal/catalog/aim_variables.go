package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/target"
	"agentgate/internal/read/settings"
)

// envFiles returns the variables of the files that a command is given with --env-file, as docker, node and uv are.
func (a *aim) envFiles(c *target.Command) (layers []target.Layer) {
	const options = "--env-file --env-file-if-exists"
	return a.load(c, a.in.cmd.parse(options).Values(options))
}

// load returns the variables of some files, of which the last is the strongest. A file's name is a name of the target.
func (a *aim) load(c *target.Command, files []string) (layers []target.Layer) {
	for _, file := range slices.Backward(files) {
		text, exists := a.readSettings(file)
		c.Names = append(c.Names, path.Base(file))
		c.Hidden = c.Hidden || !exists || strings.Contains(text, settings.Unknown)
		layers = append(layers, variablesOf(text))
	}
	return layers
}

// serviceVariables returns what a Compose file sets in the service that a command is run in.
func (a *aim) serviceVariables(c *target.Command) []target.Layer {
	service := a.command.Args.Word(1)
	project, _ := a.readSettings(".env")
	var sets, files []string
	for _, file := range a.surroundings().Values("file") {
		text, _ := a.readSettings(file)
		for _, s := range settings.Parse(file, text) {
			if len(s.Keys) < 3 || s.Keys[0] != "services" || s.Keys[1] != service {
				continue
			}
			value := settings.Expand(s.Value, func(name string) string {
				for _, layer := range []target.Layer{a.setByCall, a.inherited, variablesOf(project)} {
					if value, isSet := layer(name); isSet {
						return value
					}
				}
				return ""
			})
			switch last := s.Keys[len(s.Keys)-1]; {
			case s.Keys[2] == "environment":
				sets = append(sets, strings.TrimPrefix(last+"="+value, "=")) // an item of a list has no key
			case s.Keys[2] == "env_file" && last != "required":
				files = append(files, path.Join(path.Dir(file), value))
			}
		}
	}
	return append([]target.Layer{assignments(sets)}, a.load(c, files)...)
}
