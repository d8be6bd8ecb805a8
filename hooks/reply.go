package hooks

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// maxReason keeps a reason under Claude Code's cap of 10,000 characters.
const maxReason = 8000

func shorten(reason string) string {
	reason = strings.TrimSpace(reason)
	if len(reason) <= maxReason {
		return reason
	}
	// What the agent should do next comes last.
	return strings.ToValidUTF8(reason[:maxReason/2]+" [cut] "+reason[len(reason)-maxReason/2:], "")
}

// printed returns a reply that prints a JSON object, or nothing if there is none.
func printed(object string) Reply {
	if object == "" {
		return Reply{}
	}
	return Reply{Stdout: object + "\n"}
}

// object builds JSON from pairs of a key and a JSON value. It leaves out empty
// values, and is itself empty if all of them are.
func object(pairs ...string) string {
	var fields []string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			fields = append(fields, `"`+pairs[i]+`":`+pairs[i+1])
		}
	}
	if fields == nil {
		return ""
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// quote returns text as a JSON string, or nothing if it is empty.
func quote(text string) string {
	if text == "" {
		return ""
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}

// withField returns the object with one field's value replaced.
func withField(from gjson.Result, name, replacement string) string {
	var fields []string
	for key, value := range from.ForEach {
		if key.Str == name {
			value.Raw = replacement
		}
		fields = append(fields, key.Raw+":"+value.Raw)
	}
	return gjson.Get("{"+strings.Join(fields, ",")+"}", "@ugly").Raw
}

// refusal stops a call by the exit code, which most hosts take for a deny.
func refusal(reason string) Reply { return Reply{Stderr: reason + "\n", Code: 2} }

// refuseOnly is the answer of hosts that know no other.
func refuseOnly(_ *Request, a answer) Reply {
	if a.verdict != gate.Deny {
		return Reply{}
	}
	return refusal(a.reason)
}
