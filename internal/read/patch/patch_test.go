package patch_test

import (
	"slices"
	"strings"
	"testing"

	"agentgate/internal/read/patch"
)

const sample = "*** Begin Patch\n*** Move to: nowhere\n*** Add File: C:\\a b\n+one\n+*** Delete File: text\n" +
	"  *** Update File: b \r\n*** Move to: c\n@@\n-old\n+new\n same\n*** Delete File: d\n*** End Patch"

func TestParse(t *testing.T) {
	want := []patch.Change{
		{Op: patch.Add, Path: `C:\a b`, Added: "one\n*** Delete File: text\n"},
		{Op: patch.Update, Path: "b", MoveTo: "c", Added: "new\n"},
		{Op: patch.Delete, Path: "d"},
	}
	if got := patch.Parse(sample); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func FuzzNothingHidesALaterChange(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		changes := patch.Parse(text + "\n*** Delete File: last\n")
		if last := changes[len(changes)-1]; last != (patch.Change{Op: patch.Delete, Path: "last"}) || len(changes) > strings.Count(text, "***")+1 {
			t.Errorf("got %+v", changes)
		}
	})
}
