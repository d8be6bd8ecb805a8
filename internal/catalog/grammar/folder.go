package grammar

import (
	"path"
	"slices"
	"strings"
)

// Empties returns the paths that the command clears before it writes there, if they are folders.
func (l Line) Empties() []string {
	if l.Rehearses() {
		return nil
	}
	const outputs = "o d dir dist out outdir out-dir output output-dir outputdir output-path dest dest-dir destination site-dir dist-dir distpath target-dir"
	clears := slices.ContainsFunc(l.options, func(o option) bool {
		return !o.isOff() && o.parts.has("clean clear empty emptyoutdir rimraf delete wipe") && !o.parts.names("cache screen console")
	})
	// These clear the folder unless they are told not to.
	byDefault := among(l.program, "mkdocs jekyll typedoc docusaurus storybook mdbook ng zola vuepress vitepress astro vite vue-cli-service playwright tsdown trunk") && !l.has("dirty") &&
		!slices.ContainsFunc(l.options, option.isOff)
	scaffolds := l.Says("create new init") && (l.has("overwrite") || l.has("force f") && l.replacesWhenForced())
	switch {
	case l.has("basetemp"): // pytest's
		return []string{l.Value("basetemp")}
	case scaffolds, l.has("force-clean"), clears && l.Says("venv virtualenv"):
		return l.operands()
	case l.Says("prebuild") && clears: // Expo's
		return []string{"android", "ios"}
	case clears || byDefault || l.Says("clean"):
		return []string{l.Value(outputs)}
	}
	return nil
}

// replacesWhenForced tells the generators whose --force removes the folder from those that only write into it.
func (l Line) replacesWhenForced() bool {
	return l.Says("vue nuxi nuxt laravel vite tauri quasar preact rsbuild") || strings.HasPrefix(l.program, "create-")
}

// operands returns the arguments that are neither options nor the verb.
func (l Line) operands() (operands []string) {
	for i, arg := range l.args {
		afterTemplate := i > 0 && among(l.args[i-1], "-t --template --from")
		if !isOption(arg) && !afterTemplate && !among(arg, "-- create new init venv") {
			operands = append(operands, arg)
		}
	}
	return operands
}

func isSettings(p string) bool {
	name := path.Base(p)
	return hasAffix(name, ".env .dev.vars", "") && !hasAffix(name, "", "example sample template enc")
}

// PullsSettings returns the file of variables that the command replaces with a service's, or "".
func (l Line) PullsSettings() string {
	if l.Looks() {
		return ""
	}
	if p := l.Value("o out output out-file output-file outfile"); isSettings(p) {
		return p
	}
	if operands := l.operands(); l.Says("cp copy") && len(operands) > 2 && isSettings(operands[len(operands)-1]) {
		return operands[len(operands)-1]
	}
	if !l.Says("pull download export inject decrypt fetch dump") {
		return ""
	}
	for i, arg := range l.args {
		name, value, attached := strings.Cut(arg, "=")
		if !attached {
			name, value = l.args[max(i-1, 0)], arg
		}
		isInput := isOption(name) && split(name).has("i in input from template env")
		if !isInput && isSettings(value) && !l.Says("decrypt") {
			return value
		}
	}
	switch {
	case !l.Says("pull") || !l.Says("env dotenv config") || len(l.operands()) > len(l.words):
		return ""
	case among(l.program, "vercel vc eas"):
		return ".env.local"
	case l.Says("env dotenv heroku"):
		return ".env"
	}
	return ""
}
