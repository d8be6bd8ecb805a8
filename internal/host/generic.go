package host

// Generic is any agent that calls gate hook --host generic, MCP is the client of gate mcp, and Unknown is
// an agent whose payload is like no host's. Gate installs nothing into these, so they are not among All.
var (
	Generic = Descriptor{Name: "generic", Agent: "Agent", Dialect: "generic", Prompt: ReliablePrompt, ReportsFolder: true}
	MCP     = Descriptor{Name: "mcp", Agent: "MCP client", Dialect: "generic", Prompt: NoPrompt, ReportsFolder: true}
	Unknown = Descriptor{Name: "unknown", Agent: "Unknown agent", Dialect: "unknown", Prompt: NoPrompt}
)

var others = [...]*Descriptor{&Generic, &MCP, &Unknown}
