package host

import "strings"

// FolderVariable returns the variable that moves the user's file of hooks, or "".
func (d *Descriptor) FolderVariable() string {
	name, moved := strings.CutPrefix(string(d.Folder), "$")
	if !moved || !strings.HasPrefix(string(d.Hooks.UserFile), "<own>") {
		return ""
	}
	return name[:strings.IndexAny(name+"|", "/|")]
}
