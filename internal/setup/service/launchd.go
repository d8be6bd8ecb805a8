package service

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const label = "agentgate.gate-server"

// Standard output is dropped, since the first start prints a sign-in link.
const agent = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- ` + mark + ` for %s. gate uninstall offers to remove it. -->
<plist version="1.0">
<dict>
  <key>Label</key><string>` + label + `</string>
  <key>ProgramArguments</key>
  <array>
%s  </array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>Umask</key><integer>63</integer>
  <key>StandardErrorPath</key><string>%s</string>
</dict>
</plist>
`

func launchd() (Manager, error) {
	home, err := os.UserHomeDir()
	file, domain := filepath.Join(home, "Library", "LaunchAgents", label+".plist"), fmt.Sprint("gui/", os.Getuid())
	unload := try("launchctl", "bootout", domain, file)
	return Manager{
		File:     file,
		LogHint:  "see server.log in its data folder",
		describe: describeAgent,
		present:  []string{"launchctl", "print", domain},
		start:    []step{unload, must("launchctl", "enable", domain+"/"+label), must("launchctl", "bootstrap", domain, file)},
		stop:     []step{unload},
	}, err
}

func describeAgent(server Server) []byte {
	var words strings.Builder
	for _, word := range server.Argv {
		words.WriteString("    <string>" + escapeXML(word) + "</string>\n")
	}
	return fmt.Appendf(nil, agent, strings.ReplaceAll(server.Version, "--", "-"), words.String(), escapeXML(server.Log))
}
