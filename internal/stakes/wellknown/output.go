package wellknown

import (
	"path"
	"slices"
	"strings"
)

// AlwaysRebuilt reports whether the relative path p is, or lies in, something that only tools write.
func AlwaysRebuilt(p string) bool {
	for name := range strings.SplitSeq(strings.ToLower(p), "/") {
		switch name {
		case "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", ".hypothesis", ".ipynb_checkpoints", ".eggs",
			".venv", "venv", "htmlcov", ".coverage", ".nyc_output", ".next", ".nuxt", ".output", ".svelte-kit", ".astro", ".turbo", ".parcel-cache", ".vite",
			".angular", ".expo", ".docusaurus", ".cache", ".eslintcache", ".sass-cache", ".gradle", ".dart_tool", ".stack-work", "dist-newstyle", "_build",
			".build", "zig-out", ".zig-cache", "zig-cache", "deriveddata", "cmakefiles", "cmakecache.txt", ".terraform", ".terragrunt-cache", "cdk.out",
			".aws-sam", ".serverless", "bower_components", "storybook-static", "playwright-report", "test-results", ".ds_store", "thumbs.db", "nohup.out",
			"package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "poetry.lock", "uv.lock", "cargo.lock", "gemfile.lock",
			"composer.lock", "podfile.lock", "go.sum", ".terraform.lock.hcl", ".pnpm-store", ".vs", "__snapshots__", ".phpunit.result.cache":
			return true
		}
		switch path.Ext(name) {
		case ".pyc", ".pyo", ".o", ".class", ".egg-info", ".tsbuildinfo", ".gcda", ".gcno", ".profraw", ".log", ".tmp", ".swp", ".pid", ".orig", ".rej", ".aux":
			return true
		}
		if strings.HasPrefix(name, "cmake-build-") || strings.HasPrefix(name, ".coverage.") {
			return true
		}
	}
	return false
}

// UsuallyRebuilt reports whether something of this name, if git tracks none of it, is output or scratch.
func UsuallyRebuilt(name string) bool {
	name = strings.ToLower(name)
	switch name {
	case "dist", "build", "target", "out", "coverage", "obj", "_site", "pods", "testresults", "lcov.info", "coverage.xml", "coverage.html", "junit.xml":
		return true
	}
	switch path.Ext(name) {
	case ".out", ".a", ".so", ".dylib", ".dll", ".exe", ".obj", ".pdb", ".whl", ".map", ".prof", ".pprof", ".test", ".bak", ".lock", ".sock", ".toc", ".snap":
		return true
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })
	return strings.HasSuffix(name, "~") || slices.ContainsFunc(words, func(word string) bool {
		return word == "tmp" || word == "temp" || word == "scratch" || word == "venv"
	}) || len(words) > 1 && path.Ext(name) == "" && (words[0] == "build" || words[0] == "dist")
}

// RebuiltIfIgnored reports whether the relative path p, which git ignores, is output.
func RebuiltIfIgnored(p string) bool {
	for name := range strings.SplitSeq(strings.ToLower(p), "/") {
		switch name {
		case "bin", "lib", "libs", "es", "esm", "cjs", "pkg", "vendor", "deps", "gen", "generated", "public", "site", "static", "staticfiles", "log", "logs",
			"cache", "env", "debug", "release", "reports", "artifacts", "packages", "types", ".yarn", ".bundle", ".vercel", ".netlify", ".idea":
			return true
		}
		if UsuallyRebuilt(name) || strings.HasSuffix(name, "cache") || strings.Contains(name, ".gen.") || strings.Contains(name, "generated") {
			return true
		}
	}
	return slices.Contains([]string{".js", ".ts", ".css", ".jar", ".war", ".wasm", ".tgz"}, path.Ext(p))
}

// IsData reports whether a file of this name is a database or a dump, other than a test's.
func IsData(name string) bool {
	name = strings.ToLower(name)
	switch path.Ext(strings.TrimSuffix(name, ".backup")) {
	case ".db", ".sqlite", ".sqlite3", ".duckdb", ".rdb", ".aof", ".mdb", ".dump", ".tfstate":
		return !strings.Contains(name, "test") && !UsuallyRebuilt(name)
	}
	return false
}
