// Package mcptool tells what a tool does from its name and its arguments,
// which is all that a hook is given of an MCP tool.
package mcptool

import (
	"slices"
	"strings"
	"unicode"
)

// words are a name's parts, in lower case.
type words []string

// split reads a name in any style: delete_repo, deleteRepo, DELETE-REPO, repo.delete.
func split(name string) (parts words) {
	runes := []rune(name[:min(len(name), 256)])
	start := 0
	for i := 0; i <= len(runes); i++ {
		separator := i == len(runes) || !unicode.IsLetter(runes[i]) && !unicode.IsDigit(runes[i])
		hump := !separator && i > start && unicode.IsUpper(runes[i]) &&
			(!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1]) && runes[i+1] != 's')
		if (separator || hump) && i > start {
			parts, start = append(parts, strings.ToLower(string(runes[start:i]))), i
		}
		if separator {
			start = i + 1
		}
	}
	return parts
}

// has reports whether one of the words, or its plural, is in a space-separated list.
func (w words) has(list string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return among(word, list) })
}

func (w words) last() words { return w[max(0, len(w)-1):] }

func among(word, list string) bool {
	for candidate := range strings.SplitSeq(list, " ") {
		if rest, ok := strings.CutPrefix(word, candidate); ok && (rest == "" || rest == "s" || rest == "es") {
			return true
		}
	}
	return false
}

// A verb is a class of things that tools do.
type verb int

const (
	unknownVerb verb = iota
	looks
	changes
	runs
	removes
	ships    // makes something live or public
	pays     // moves money
	disrupts // stops or rolls back something that is running
)

func classify(word string) verb {
	in := func(list string) bool { return slices.Contains(strings.Fields(list), word) }
	switch {
	case in("get list read search find fetch describe show view inspect count check lookup retrieve browse explain preview validate status diff log logs " +
		"analyze analyse summarize think ls cat stat head scan aggregate snapshot screenshot whoami ping info download export grep glob plan"):
		return looks
	case in("delete del remove rm drop destroy purge wipe erase truncate terminate flush flushall flushdb prune revoke uninstall deprovision " +
		"decommission teardown nuke reset clear empty unpublish obliterate expunge deregister shred unlink"):
		return removes
	case in("deploy redeploy publish promote merge apply"):
		return ships
	case in("refund transfer charge pay payout withdraw buy purchase sell"):
		return pays
	case in("rollback restore shutdown reboot drain rotate cancel pause suspend disable deactivate ban stop restart kill scale"):
		return disrupts
	case in("run exec execute query eval evaluate call invoke request"):
		return runs
	case in("create add insert update upsert set put post patch edit write append replace modify save upload move rename copy send reply comment " +
		"push commit start open close assign generate make new navigate click type fill mark archive trash"):
		return changes
	}
	return unknownVerb
}

// verb returns what a name says is done. The first verb counts, so that
// get_delete_policy only looks, unless "and" or "or" joins another to it.
func (w words) verb() (found verb, word string) {
	for i, candidate := range w {
		class := classify(candidate)
		// In log_delete and snapshot_delete the first word is what goes.
		nounFirst := i == len(w)-1 && among(word, "log snapshot status export plan scan check view query run comment post archive trash request deploy")
		if found == unknownVerb || class > found && (nounFirst || among(w[i-1], "and or then")) || found == runs && class > runs {
			found, word = class, candidate
		}
	}
	return found, word
}
