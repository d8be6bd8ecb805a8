package catalog

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell/batch"
	"agentgate/internal/read/shell/powershell"
	"agentgate/internal/sys/pathname"
)

// cmdletValues are the parameters whose values are looked at. The reader has given them their full names.
const cmdletValues = "-Path -Destination -DestinationPath -NewName -Name -Value -ItemType -Pattern -Context -Encoding -Uri -Method -CustomMethod " +
	"-Headers -Body -Form -InFile -OutFile -Source -TransferType -FilePath -ArgumentList -WorkingDirectory -RedirectStandardOutput -Id " +
	"-ComputerName -ScriptBlock -ExecutionPolicy -Scope -To -Subject -Attachments -Query -InputFile -StartupType -Status -DisplayName"

// cmdlet returns the function that describes a Verb-Noun command.
func cmdlet(name string) func(*invocation) {
	verb, noun, ok := strings.Cut(name, "-")
	if !ok || strings.Contains(noun, "-") {
		return nil
	}
	describe := fileCmdlet(name)
	if describe == nil {
		describe = otherCmdlet(name)
	}
	if describe == nil {
		describe = regularCmdlet(verb, noun)
	}
	if describe == nil {
		return nil
	}
	return func(in *invocation) {
		args := in.cmd.parseWindows(cmdletValues)
		if in.traits.readOnly = args.Has("-WhatIf -wi -wh -wha -what -whati -?"); !in.traits.readOnly {
			describe(in, args)
		}
	}
}

func otherCmdlet(name string) func(*invocation, argv.Args) {
	switch name {
	case "invoke-webrequest", "invoke-restmethod":
		return webRequest
	case "start-bitstransfer":
		return bitsTransfer
	case "send-mailmessage":
		return sendMail
	case "test-netconnection", "test-connection", "resolve-dnsname":
		return probeHost
	case "start-process":
		return startProcess
	case "invoke-item":
		return invokeItem
	case "invoke-command":
		return invokeRemotely
	case "stop-process":
		return func(in *invocation, args argv.Args) { endProcesses(in, args.Values("-Name -Id")) }
	case "set-executionpolicy":
		return executionPolicy
	case "invoke-sqlcmd":
		return invokeSQL
	case "set-clipboard":
		return func(in *invocation, args argv.Args) { in.send(in.cmd.Stdin+args.Value("-Value"), "the clipboard") }
	}
	return nil
}

func webRequest(in *invocation, args argv.Args) {
	r := request{
		url: args.Value("-Uri"), method: args.Value("-Method -CustomMethod"), headers: args.Values("-Headers"),
		body: strings.Join(args.Values("-Body"), "\n") + in.cmd.Stdin,
	}
	for _, field := range args.Values("-Form") { // a file among the fields is sent whole
		_, value, _ := strings.Cut(field, ": ")
		if r.body += field; pathname.IsAbs(value) {
			r.body += in.read(value)
		}
	}
	if file := args.Value("-InFile"); file != "" {
		r.body += in.read(file)
	}
	if response, file := sendRequest(in, r), args.Value("-OutFile"); file != "" {
		in.traits.readOnly = false
		in.write(file, response)
		in.out.print("")
	} else {
		in.out.print(response)
	}
}

func bitsTransfer(in *invocation, args argv.Args) {
	from, to := args.Value("-Source"), args.Value("-Destination")
	if likeAny("upload*", args.Value("-TransferType")) {
		sendRequest(in, request{url: to, method: "PUT", body: in.read(pathname.FromWindows(from))})
		return
	}
	in.write(cmp.Or(to, remoteName(from)), sendRequest(in, request{url: from}))
	in.traits.readOnly = false
}

func sendMail(in *invocation, args argv.Args) {
	in.send(strings.Join(args.Values("-Subject -Body"), "\n")+in.input(args.Values("-Attachments")), args.Value("-To"))
	alter(in, effect.Notable, "mail.send", "sends mail to "+gap.Show(args.Value("-To")))
}

func probeHost(in *invocation, args argv.Args) {
	in.traits.readOnly = true
	host := cmp.Or(args.Value("-ComputerName -Name"), args.Word(0))
	in.contact(host)
	in.send(host, "a name server")
}

func startProcess(in *invocation, args argv.Args) {
	program := args.Value("-FilePath")
	if strings.Contains(program, "://") {
		in.contact(program)
		in.send(program, hostOf(program))
		return
	}
	if in.disk().exists(program) {
		program = in.disk().abs(program)
	}
	line := strings.Join(args.Values("-ArgumentList"), " ")
	words := batch.Split(line)
	switch programName(program) {
	case "cmd":
		in.from(args.Value("-WorkingDirectory")).exec(append([]string{program}, strings.SplitN(line, " ", 2)...))
		return
	case "powershell", "pwsh":
	default:
		for i, word := range words {
			words[i] = pathname.FromWindows(word)
		}
	}
	in.from(args.Value("-WorkingDirectory")).exec(append([]string{program}, words...))
	if file := args.Value("-RedirectStandardOutput"); file != "" {
		in.overwrite(file)
	}
}

// invokeItem opens a file, which runs it if it is a program.
func invokeItem(in *invocation, args argv.Args) {
	for _, p := range args.Values("-Path") {
		if likeAny("*.exe|*.bat|*.cmd|*.msi|*.vbs|*.hta", p) {
			in.exec([]string{in.disk().abs(p)})
		}
	}
}

func invokeRemotely(in *invocation, args argv.Args) {
	host := args.Value("-ComputerName")
	in.contact(host)
	in.on(host).script(powershell.Read, args.Value("-ScriptBlock"))
	in.out.whole = true
}

func executionPolicy(in *invocation, args argv.Args) {
	switch {
	case likeAny("process", args.Value("-Scope")):
	case likeAny("bypass|unrestricted", args.Value("-ExecutionPolicy")):
		alter(in, effect.Risky, "windows.execution-policy", "lets every script run on this machine from now on")
	default:
		alter(in, effect.Notable, "windows.execution-policy", "changes which scripts may run on this machine")
	}
}

func invokeSQL(in *invocation, args argv.Args) {
	command := []string{"sqlcmd"}
	for _, query := range slices.Concat(args.Values("-Query"), args.Words()) {
		command = append(command, "-Q", query)
	}
	for _, file := range args.Values("-InputFile") {
		command = append(command, "-i", pathname.FromWindows(file))
	}
	in.exec(command)
}
