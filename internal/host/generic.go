package host

// Generic is any agent that calls gate hook --host generic, and MCP is the client of gate mcp.
// Gate installs nothing into either, so they are not among All.
var (
	Generic = Descriptor{Name: "generic", Agent: "Agent", Dialect: "generic", Prompt: ReliablePrompt, ReportsFolder: true}
	MCP     = Descriptor{Name: "mcp", Agent: "MCP client", Dialect: "generic", Prompt: NoPrompt, ReportsFolder: true}
)
