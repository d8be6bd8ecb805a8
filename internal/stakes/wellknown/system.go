package wellknown

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/host"
	"agentgate/internal/sys/pathname"
)

// IsVital reports whether the clean path p is a root, a system tree or somebody's home.
func IsVital(p string) bool {
	if rest, ok := strings.CutPrefix(p+"/", "/System/Volumes/Data/"); ok { // macOS shows the same files there
		p = path.Clean("/" + rest)
	}
	if pathname.IsRoot(p) {
		return true
	}
	if rest, onDrive := windowsPart(p); onDrive {
		return path.Dir(rest) == "/users" || slices.Contains([]string{"/", "/users", "/windows", "/windows/system32", "/windows/syswow64",
			"/program files", "/program files (x86)", "/programdata"}, rest)
	}
	switch p {
	case "/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib32", "/lib64", "/opt", "/proc", "/root", "/sbin", "/sys", "/usr", "/var", "/nix", "/mnt",
		"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/share", "/usr/local", "/var/lib", "/boot/efi",
		"/Applications", "/Library", "/System", "/Users", "/Volumes", "/private", "/private/etc", "/private/var",
		"/System/Library", "/System/Volumes":
		return true
	}
	return path.Dir(p) == "/home" || path.Dir(p) == "/Users"
}

// windowsPart returns what follows the drive, also as WSL spells one, in lower case.
func windowsPart(p string) (rest string, onDrive bool) {
	if volume := pathname.Volume(p); len(volume) == len("C:") {
		return strings.ToLower(p[len(volume):]), true
	}
	if after, ok := strings.CutPrefix(p+"/", "/mnt/"); ok && len(after) > 1 && after[1] == '/' {
		return strings.ToLower(path.Clean(after[1:])), true
	}
	return "", false
}

// IsDisk reports whether the clean path p is a raw storage or memory device.
func IsDisk(p string) bool {
	if lower := strings.ToLower(p); strings.Contains(lower, "/physicaldrive") || strings.HasPrefix(lower, "//./") {
		return true
	}
	name, ok := strings.CutPrefix(p, "/dev/")
	return ok && slices.ContainsFunc([]string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "vg", "root", "mem", "kmem", "ada", "mtd"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// IsSink reports whether writing to the clean path p stores nothing.
func IsSink(p string) bool {
	name, ok := strings.CutPrefix(p, "/dev/")
	return ok && (slices.Contains([]string{"null", "zero", "random", "urandom", "tty", "stdin", "stdout", "stderr"}, name) ||
		strings.HasPrefix(name, "fd/") || strings.HasPrefix(name, "pts/"))
}

// TempRoot returns the folder for temporary files or caches that holds the clean path p, on any machine.
func TempRoot(p string) (string, bool) {
	for _, dir := range []string{"/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders", "/dev/shm",
		"/var/cache", "/var/lib/apt/lists"} {
		if pathname.Within(dir, p) {
			return dir, true
		}
	}
	if rest, onDrive := windowsPart(p); onDrive {
		for _, dir := range []string{"/appdata/local/temp/", "/windows/temp/", "/temp/", "/tmp/"} {
			if i := strings.Index(rest+"/", dir); i == 0 || i > 0 && dir[1] == 'a' {
				return p[:len(p)-len(rest)+i+len(dir)-1], true
			}
		}
	}
	return "", false
}

// HomeCaches lists the folders below a home whose content is fetched or built again.
func HomeCaches() []string {
	return []string{
		".cache", ".npm", ".pnpm-store", ".yarn/cache", ".yarn/berry/cache", ".bun/install/cache", ".node-gyp", ".local/share/pnpm/store", ".gradle/caches",
		".m2/repository", ".ivy2/cache", ".cargo/registry", ".cargo/git", "go/pkg", ".nuget/packages", ".pub-cache", ".composer/cache", ".ccache",
		"Library/Caches", "Library/Developer/Xcode/DerivedData", "AppData/Local/Temp", "AppData/Local/npm-cache", "AppData/Local/pip/cache",
	}
}

// HomeScratch lists the folders below a home where agent hosts keep plans, memories and scratch files.
func HomeScratch() (folders []string) {
	for _, h := range host.All() {
		folders = append(folders, h.Scratch...)
	}
	return folders
}
