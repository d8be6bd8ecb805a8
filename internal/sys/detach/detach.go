// Package detach starts programs that the end of this one does not end.
package detach

import (
	"os"
	"os/exec"

	"agentgate/internal/sys/state"
)

// Gate prepares this program to run again, in a session of its own. It gets
// none of this process's pipes, which an agent host would wait for, and keeps
// no folder of the person's in use.
func Gate(args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, args...)
	configHome, stateHome := state.Homes() // the hook's line may have named them
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+configHome, "XDG_STATE_HOME="+stateHome)
	cmd.Dir = string(os.PathSeparator)
	Apart(cmd)
	return cmd, nil
}
