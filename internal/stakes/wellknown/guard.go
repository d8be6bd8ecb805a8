package wellknown

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/host"
)

// Guard says why the clean path p matters in whatever folder it lies. With
// whole, the folders that hold such files count too.
func Guard(p string, whole bool) effect.Guard {
	p = strings.ToLower(p)
	if isManaged(p) {
		return effect.HookSettings
	}
	if !strings.Contains(p, "/.") && !strings.Contains(p, "/user") && !strings.HasSuffix(p, "profile.ps1") {
		return ""
	}
	has := func(places ...string) bool {
		return slices.ContainsFunc(places, func(place string) bool { return leadsTo(p, place, whole) })
	}
	switch {
	case has(gateFiles()...):
		return effect.GateFiles
	case slices.ContainsFunc(host.All(), func(h *host.Descriptor) bool { return has(h.Guarded...) }):
		return effect.HookSettings
	case path.Base(p) != ".git" && has(".git/hooks", ".git/config", ".git/config.worktree", ".husky", ".githooks"):
		return effect.GitHooks
	}
	return ""
}

// isManaged reports whether p lies among a host's managed settings, which an agent can write where it runs as root.
func isManaged(p string) bool {
	p = strings.TrimPrefix(p, "/private") // where macOS keeps /etc
	if !strings.HasPrefix(p, "/etc/") && !strings.HasPrefix(p, "/library/") && !strings.HasPrefix(p, "c:/program") {
		return false
	}
	for _, h := range host.All() {
		for _, dir := range []string{h.Managed.Linux, h.Managed.Darwin, h.Managed.Windows} {
			if dir != "" && strings.HasPrefix(p+"/", strings.ToLower(strings.ReplaceAll(dir, `\`, "/"))+"/") {
				return true
			}
		}
	}
	return false
}

func gateFiles() []string { return []string{".gate.toml", ".gateignore", ".sidecarignore", ".pushary"} }

// GuardedAnywhere yields the files and folders that Guard knows for Gate's or a host's, as seen from the folder that they are set for.
func GuardedAnywhere(yield func(string, effect.Guard) bool) {
	more := yieldAll(yield, effect.GateFiles, gateFiles())
	for _, h := range host.All() {
		more = more && yieldAll(yield, effect.HookSettings, h.Guarded)
	}
}

// GuardedAtHome is GuardedAnywhere for a home folder, where start-up files and git's settings count too.
func GuardedAtHome(yield func(string, effect.Guard) bool) {
	editor := []string{".config/Code/User/settings.json", "Library/Application Support/Code/User/settings.json", "AppData/Roaming/Code/User/settings.json"}
	if yieldAll(yield, effect.Startup, startupFiles()) && yieldAll(yield, effect.Startup, startupFolders()) &&
		yieldAll(yield, effect.GitHooks, []string{".gitconfig", ".config/git"}) && yieldAll(yield, effect.HookSettings, editor) {
		GuardedAnywhere(yield)
	}
}

func yieldAll(yield func(string, effect.Guard) bool, guard effect.Guard, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !yield(name, guard) })
}

// leadsTo reports whether p is place or lies below it or, with whole, is a hidden folder on the way to it.
func leadsTo(p, place string, whole bool) bool {
	for rest := p; ; {
		_, after, found := strings.Cut(rest, place)
		if !found {
			break
		}
		if strings.HasSuffix(p[:len(p)-len(after)-len(place)], "/") && (after == "" || after[0] == '/') {
			return true
		}
		rest = after
	}
	for dir := path.Dir(place); whole && dir[0] == '.' && dir != "." && dir != ".github" && dir != ".config"; dir = path.Dir(dir) {
		if strings.HasSuffix(p, "/"+dir) {
			return true
		}
	}
	return false
}

// HomeGuard is Guard for the files that matter only in a home folder. rel is the path from there.
func HomeGuard(rel string) effect.Guard {
	rel = strings.ToLower(rel)
	switch {
	case rel == ".gitconfig" || strings.HasPrefix(rel, ".config/git/"):
		return effect.GitHooks
	case strings.HasSuffix(rel, "profile.ps1"), slices.Contains(startupFiles(), rel):
		return effect.Startup
	}
	for _, dir := range startupFolders() {
		if strings.HasPrefix(rel, strings.ToLower(dir)+"/") {
			return effect.Startup
		}
	}
	return ""
}

func startupFiles() []string {
	return []string{".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases",
		".profile", ".zshrc", ".zshenv", ".zprofile", ".zlogin", ".cshrc", ".kshrc", ".xprofile", ".xinitrc"}
}

func startupFolders() []string {
	return []string{".config/fish", ".config/autostart", ".config/systemd", "Library/LaunchAgents"}
}
