package service

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"unicode/utf16"

	"agentgate/internal/sys/state"
)

// A trigger for one user needs no administrator, unlike schtasks' own /SC ONLOGON.
// The defaults would end the task on battery and after three days, and conhost keeps it from opening a window.
const task = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>` + mark + ` for %[1]s. gate uninstall offers to remove it.</Description></RegistrationInfo>
  <Triggers><LogonTrigger><Enabled>true</Enabled><UserId>%[2]s</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="Author"><UserId>%[2]s</UserId><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>StopExisting</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>10</Count></RestartOnFailure>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>%%SystemRoot%%\System32\conhost.exe</Command><Arguments>--headless %[3]s</Arguments></Exec>
  </Actions>
</Task>
`

func taskScheduler() Manager {
	const name = "gate-server"
	file, end := state.Path("setup", name+".xml"), try("schtasks", "/End", "/TN", name)
	return Manager{
		File:     file,
		LogHint:  "run gate-server in a terminal to see why",
		describe: describeTask,
		present:  []string{"schtasks", "/Query"},
		start:    []step{end, must("schtasks", "/Create", "/TN", name, "/XML", file, "/F"), must("schtasks", "/Run", "/TN", name)},
		stop:     []step{end, must("schtasks", "/Delete", "/TN", name, "/F")},
	}
}

func describeTask(server Server) []byte {
	var words []string
	for _, word := range server.Argv { // a Windows path holds no quote, and a clean one ends in no backslash
		words = append(words, `"`+word+`"`)
	}
	user := os.Getenv("USERDOMAIN") + `\` + os.Getenv("USERNAME")
	text := fmt.Sprintf(task, escapeXML(server.Version), escapeXML(user), escapeXML(strings.Join(words, " ")))
	// schtasks reads the file as UTF-16.
	data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+text))) // numbers of a fixed size cannot fail
	return data
}
