package install_test

import (
	"fmt"
	"log"
	"os"

	"agentgate/install"
)

// Work out what registering Gate in a project would write for Codex. Apply would write it.
func Example() {
	project, err := os.MkdirTemp("", "project")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(project)
	for _, host := range install.Hosts() {
		if host.Name == "codex" {
			changes, err := host.Install(install.Options{Binary: "gate", Project: project})
			fmt.Printf("%s%v\n", changes[0].After, err)
		}
	}
	// Output:
	// {
	//   "hooks": {
	//     "PreToolUse": [
	//       {
	//         "hooks": [
	//           {
	//             "type": "command",
	//             "command": "gate hook --host codex --deadline 55s",
	//             "timeout": 60,
	//             "onFailure": "block"
	//           }
	//         ]
	//       }
	//     ],
	//     "PostToolUse": [
	//       {
	//         "matcher": "Bash|read_mcp_resource|mcp__.*",
	//         "hooks": [
	//           {
	//             "type": "command",
	//             "command": "gate hook --host codex --deadline 55s",
	//             "timeout": 60
	//           }
	//         ]
	//       }
	//     ],
	//     "UserPromptSubmit": [
	//       {
	//         "hooks": [
	//           {
	//             "type": "command",
	//             "command": "gate hook --host codex --deadline 55s",
	//             "timeout": 60
	//           }
	//         ]
	//       }
	//     ],
	//     "Stop": [
	//       {
	//         "hooks": [
	//           {
	//             "type": "command",
	//             "command": "gate hook --host codex --deadline 55s",
	//             "timeout": 60
	//           }
	//         ]
	//       }
	//     ]
	//   }
	// }
	// <nil>
}
