// Package manual keeps what is generated from the code in step with it.
package manual

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentgate/internal/sys/cmdline"
)

var update = flag.Bool("update", false, "rewrite what is generated from the code")

// File checks that a file holds the text. With -update, it writes it.
func File(t *testing.T, path, text string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != text {
		t.Errorf("%s is out of date (%v); run this test with -update", path, err)
	}
}

// Part is File for the part of a page between the markers of that name.
func Part(t *testing.T, path, name, text string) {
	t.Helper()
	start, end := "<!-- Generated: "+name+" -->\n", "<!-- End -->\n"
	page, err := os.ReadFile(path)
	before, rest, _ := strings.Cut(string(page), start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		t.Fatalf("%s has no part %q (%v)", path, name, err)
	}
	File(t, path, before+start+text+end+after)
}

// Command returns a command's description and flags as Markdown.
func Command(cmd *cobra.Command) string {
	var text strings.Builder
	for paragraph := range strings.SplitSeq(cmdline.Description(cmd), "\n\n") {
		if strings.Contains("\n"+paragraph, "\n ") {
			fmt.Fprintf(&text, "\n```text\n%s\n```\n", paragraph)
		} else {
			fmt.Fprintf(&text, "\n%s\n", Escape(paragraph))
		}
	}
	return text.String() + Flags(cmd)
}

// Flags lists the flags that a command declares itself.
func Flags(cmd *cobra.Command) string {
	list := ""
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, meaning := pflag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, f.DefValue) {
			meaning += " (default " + f.DefValue + ")"
		}
		list += fmt.Sprintf("- `%s`: %s\n", strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)), Escape(meaning))
	})
	if list == "" {
		return ""
	}
	return "\n" + list
}

// Escape keeps text from being read as Markdown.
func Escape(text string) string {
	return strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace(text)
}
