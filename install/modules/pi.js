export default function (pi) {
  let resumed = false
  const about = (name, ctx) => ({ hook_event_name: name, session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd })
  const call = (name, event, ctx) => ({ ...about(name, ctx), tool_name: event.toolName, tool_use_id: event.toolCallId, tool_input: event.input })

  pi.on("tool_call", async (event, ctx) => {
    const answer = await send({ ...call("PreToolUse", event, ctx), can_ask: ctx.hasUI }, ctx.signal)
    if (answer.verdict === "ask") {
      const shown = event.input.command ?? `${event.toolName} ${event.input.path ?? JSON.stringify(event.input)}`
      const yes = await ctx.ui.confirm("Run this call?", `${shown}\n\n${answer.reason}`, { signal: ctx.signal })
      if (!yes) return { block: true, reason: `The person said no. ${answer.reason} ${answer.context ?? ""}` }
    } else if (!runs(answer)) {
      return { block: true, reason: answer.reason }
    }
    if (answer.input) Object.assign(event.input, answer.input)
  })
  pi.on("tool_result", async (event, ctx) => {
    if (!reported(event.toolName)) return
    const { output, context } = await send({ ...call("PostToolUse", event, ctx), tool_response: event.content })
    if (output || context) return { content: [...(output ?? event.content), ...(context ? [{ type: "text", text: context }] : [])] }
  })
  pi.on("before_agent_start", async (_, ctx) => {
    resumed = false
    await send(about("UserPromptSubmit", ctx))
  })
  pi.on("agent_before_settle", async (event, ctx) => {
    const { resume } = await send({ ...about("Stop", ctx), stop_hook_active: resumed })
    if (!resume) return
    resumed = true
    return { entries: [...event.entries, { type: "custom_message", customType: "gate", content: resume, display: true }], continue: true }
  })
}
