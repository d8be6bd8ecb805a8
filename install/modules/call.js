// Written by gate install, which replaces this file. gate uninstall removes it.
import { spawn } from "node:child_process"

const gate = SETTINGS

// send starts Gate for one event. It resolves to Gate's answer, or to a refusal if there is none.
function send(event, cancelled) {
  return new Promise((resolve, reject) => {
    const [program, ...args] = gate.command
    const signal = AbortSignal.any([AbortSignal.timeout(gate.timeout), ...(cancelled ? [cancelled] : [])])
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], signal, windowsHide: true })
    let answer = ""
    child.on("error", reject).on("close", (code) => (code === 0 ? resolve(answer) : reject()))
    child.stdout.setEncoding("utf8").on("data", (text) => (answer += text))
    child.stdin.on("error", () => {}).end(JSON.stringify({ gate_plugin: gate.host, ...event }))
  })
    .then((answer) => JSON.parse(answer))
    .catch(() => ({ verdict: "deny", reason: gate.excuse }))
}

const runs = (answer) => answer.verdict === "pass" || answer.verdict === "allow"
const reported = (tool) => new RegExp(`^(${gate.reported})$`).test(tool)

