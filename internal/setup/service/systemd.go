package service

import (
	"fmt"
	"path/filepath"
	"strings"

	"agentgate/internal/sys/state"
)

const unit = `# ` + mark + ` for %s. gate uninstall offers to remove it.

[Unit]
Description=Gate approval server

[Service]
ExecStart=%s
Restart=on-failure
RestartSec=2
UMask=0077
NoNewPrivileges=yes
# The first start prints a sign-in link, which an agent could read in the journal.
StandardOutput=null
StandardError=journal

[Install]
WantedBy=default.target
`

func systemd() Manager {
	const name = "gate-server.service"
	config, _ := state.Homes()
	return Manager{
		File:     filepath.Join(config, "systemd", "user", name),
		LogHint:  "see journalctl --user -u gate-server",
		describe: describeUnit,
		present:  []string{"systemctl", "--user", "show-environment"},
		start: []step{
			must("systemctl", "--user", "daemon-reload"), must("systemctl", "--user", "enable", name), must("systemctl", "--user", "restart", name),
		},
		stop:   []step{must("systemctl", "--user", "disable", "--now", name)},
		linger: []string{"loginctl", "--no-ask-password", "enable-linger"},
	}
}

func describeUnit(server Server) []byte {
	var words []string
	for i, word := range server.Argv {
		word = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(word)
		if i > 0 { // systemd expands no variable in the program's own path
			word = strings.ReplaceAll(word, "$", "$$")
		}
		words = append(words, `"`+word+`"`)
	}
	return fmt.Appendf(nil, unit, server.Version, strings.Join(words, " "))
}
