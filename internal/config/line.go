package config

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// checkRulesByLine names the line of the first faulty rule, since a long policy has too many to count.
func checkRulesByLine(rules []Rule, data []byte) error {
	for i, rule := range rules {
		if err := rule.check(); err != nil {
			if lines := ruleLines(data); i < len(lines) {
				return fmt.Errorf("line %d: rule %d %w", lines[i], i+1, err)
			}
		}
	}
	return nil
}

// ruleLines returns where each rule begins, whether it is written under [[rules]] or in a list.
func ruleLines(data []byte) (lines []int) {
	var parser unstable.Parser
	add := func(node *unstable.Node) { lines = append(lines, parser.Shape(node.Raw).Start.Line) }
	for parser.Reset(data); parser.NextExpression(); {
		expression := parser.Expression()
		key := expression.Key()
		switch isRules := key.Next() && key.IsLast() && strings.EqualFold(string(key.Node().Data), "rules"); {
		case isRules && expression.Kind == unstable.KeyValue:
			for rules := expression.Value().Children(); rules.Next(); {
				add(rules.Node())
			}
		case isRules:
			add(key.Node())
		}
	}
	return lines
}
