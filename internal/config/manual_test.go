package config

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"agentgate/internal/testkit/manual"
)

func TestGeneratedReferenceOfKeys(t *testing.T) {
	var list strings.Builder
	var add func(reflect.Type, string)
	add = func(table reflect.Type, prefix string) {
		for _, field := range reflect.VisibleFields(table) {
			switch name := field.Tag.Get("toml"); {
			case name == "" || name == "-":
			case field.Type.Kind() == reflect.Struct:
				add(field.Type, name+".")
			default:
				fmt.Fprintf(&list, "- `%s%s`: %s\n", prefix, name, manual.Escape(field.Tag.Get("about")))
			}
		}
	}
	add(reflect.TypeFor[Config](), "")
	manual.Part(t, "../../docs/reference/settings.md", "keys", list.String())
}
