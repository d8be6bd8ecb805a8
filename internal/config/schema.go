package config

import (
	_ "embed" // for the templates
	"encoding/json"
	"reflect"
	"strings"
)

// Template is a config that changes nothing, with each setting in a comment.
//
//go:embed config.toml
var Template string

// RepositoryTemplate is the same for a repository's policy.
//
//go:embed repository.toml
var RepositoryTemplate string

// Schema returns the JSON Schema of the config, from which editors complete it.
func Schema() []byte {
	schema := schemaOf(reflect.TypeFor[Config](), "")
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "Gate's config.toml"
	data, _ := json.MarshalIndent(schema, "", "  ") // it holds only strings, maps and lists
	return append(data, '\n')
}

func schemaOf(t reflect.Type, oneOf string) map[string]any {
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), oneOf)
	case reflect.Slice:
		return map[string]any{"type": "array", "items": schemaOf(t.Elem(), oneOf)}
	case reflect.Map:
		return map[string]any{"type": "object", "additionalProperties": schemaOf(t.Elem(), oneOf)}
	case reflect.Bool:
		return map[string]any{"type": "boolean"}
	case reflect.Int:
		return map[string]any{"type": "integer", "minimum": 0}
	case reflect.Struct:
		properties := map[string]any{}
		for _, field := range reflect.VisibleFields(t) {
			if name := field.Tag.Get("toml"); name != "" && name != "-" {
				property := schemaOf(field.Type, field.Tag.Get("oneof"))
				property["description"], properties[name] = field.Tag.Get("about"), property
			}
		}
		return map[string]any{"type": "object", "properties": properties, "additionalProperties": false}
	}
	if oneOf != "" {
		return map[string]any{"enum": strings.Fields(oneOf)}
	}
	return map[string]any{"type": "string"}
}
