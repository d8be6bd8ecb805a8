export const Gate = async ({ directory }) => {
  const parents = new Map() // a subagent has a session of its own, but belongs to its parent's run
  const run = (session) => (parents.has(session) ? run(parents.get(session)) : session)
  const about = (name, session) => ({ hook_event_name: name, session_id: run(session), cwd: directory })
  const call = (name, input, args) => ({ ...about(name, input.sessionID), tool_name: input.tool, tool_use_id: input.callID, tool_input: args })
  return {
    "tool.execute.before": async (input, output) => {
      const answer = await send(call("PreToolUse", input, output.args))
      if (!runs(answer)) throw new Error(answer.reason)
      if (answer.input) Object.assign(output.args, answer.input)
    },
    "tool.execute.after": async (input, result) => {
      if (!result || !reported(input.tool)) return
      const field = Array.isArray(result.content) ? "content" : "output" // the first is an MCP server's
      const answer = await send({ ...call("PostToolUse", input, input.args), tool_response: result[field] })
      result[field] = answer.output ?? result[field]
      if (answer.context && field === "content") result.content.push({ type: "text", text: answer.context })
      else if (answer.context) result.output += "\n\n" + answer.context
    },
    "chat.message": async ({ sessionID }) => {
      if (!parents.has(sessionID)) await send(about("UserPromptSubmit", sessionID))
    },
    event: async ({ event: { type, properties } }) => {
      if (properties?.info?.parentID && type.startsWith("session.")) parents.set(properties.info.id, properties.info.parentID)
      if (type === "session.idle" && !parents.has(properties.sessionID)) await send(about("Stop", properties.sessionID))
      if (type === "permission.asked") await send({ ...about("Notification", properties.sessionID), notification_type: "permission_prompt" })
    },
  }
}
