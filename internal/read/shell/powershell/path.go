package powershell

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// pathCmdlet follows the cmdlets that work out paths or change folder.
func (r *reader) pathCmdlet(name string, c call) (output []*value, ok bool) {
	paths := c.get("Path").each()
	if len(paths) == 0 {
		paths = c.input
	}
	switch name {
	case "get-location":
		return []*value{file(r.dir)}, true
	case "push-location", "set-location":
		if name == "push-location" {
			r.pushed = append(slices.Clip(r.pushed), r.dir)
		} else if len(paths) == 0 {
			paths = []*value{text("~")}
		}
		if p := r.path(nth(paths, 0)); p == "-" || p == "+" {
			r.dir = gap.New(gap.Unknown, "the previous folder")
		} else if p != "" {
			r.changeDir(p, strings.EqualFold(c.get("ErrorAction").String(), "stop"))
		}
	case "pop-location":
		if n := len(r.pushed); n > 0 {
			r.dir, r.pushed = r.pushed[n-1], r.pushed[:n-1]
		}
	case "join-path":
		rest := slices.Concat(c.get("ChildPath").each(), c.get("AdditionalChildPath").each(), c.surplus)
		return mapped(paths, func(p *value) *value { return joinPath(append([]*value{p}, rest...)) }), true
	case "split-path":
		return mapped(paths, func(p *value) *value { return r.splitPath(c, p) }), true
	case "resolve-path":
		return mapped(paths, func(p *value) *value { return file(r.abs(r.path(p))) }), true
	case "new-temporaryfile":
		return []*value{file(r.outer("TEMP") + "/tmpXXXX.tmp")}, true
	case "new-guid":
		return []*value{rough(someGUID)}, true
	case "get-random":
		if len(c.input) > 0 {
			return mapped(c.input, someOf), true
		}
		return []*value{rough("0000")}, true
	case "get-date":
		return []*value{rough("0000-00-00")}, true
	default:
		return nil, false
	}
	return nil, true
}

// someGUID stands for a fresh one, which can only ever name something new.
const someGUID = "00000000-0000-0000-0000-000000000000"

func joinPath(parts []*value) *value {
	joined := nth(parts, 0).String()
	for _, part := range parts[min(1, len(parts)):] {
		joined = strings.TrimRight(joined, `/\`) + "/" + strings.TrimLeft(part.String(), `/\`)
	}
	return rough(joined)
}

func (r *reader) splitPath(c call, v *value) *value {
	p := r.path(v)
	switch {
	case c.on("Leaf"):
		return rough(path.Base(p))
	case c.on("Qualifier"):
		return rough(pathname.Volume(p))
	case c.on("LeafBase") || c.on("Extension") || c.on("NoQualifier") || c.on("IsAbsolute"):
		return derived("$(Split-Path)", v)
	}
	return rough(parentOf(p))
}

func parentOf(p string) string {
	if gap.In(path.Base(p)) {
		return gap.Derive("$(Split-Path "+p+")", p)
	}
	return pathname.Dir(p)
}
