package scripted

// Settings returns the files below the home folder that a host needs beside its Line, to find the model at url.
func Settings(host, url string) map[string]string {
	switch host {
	case "opencode":
		return map[string]string{
			".config/opencode/opencode.json": `{"model":"mock/mock","provider":{"mock":{"npm":"@ai-sdk/openai-compatible",
				"options":{"baseURL":"` + url + `/v1"},"models":{"mock":{}}}}}`,
			// Without these two it tries for a minute to download its library for plugins, which Gate's does not use.
			".config/opencode/package-lock.json":   `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`,
			".config/opencode/node_modules/.empty": "",
		}
	case "pi":
		return map[string]string{".pi/agent/models.json": `{"providers":{"mock":{"baseUrl":"` + url + `/v1",
			"api":"openai-completions","apiKey":"none","models":[{"id":"mock"}]}}}`}
	case "droid":
		return map[string]string{".factory/config.json": `{"custom_models":[{"model":"mock","base_url":"` + url + `/v1",
			"api_key":"none","provider":"generic-chat-completion-api"}]}`}
	case "cline":
		return map[string]string{".cline/data/settings/providers.json": `{"version":1,"lastUsedProvider":"openai-compatible","providers":{"openai-compatible":{
			"settings":{"provider":"openai-compatible","apiKey":"none","model":"mock","baseUrl":"` + url + `/v1"},
			"updatedAt":"2026-01-01T00:00:00.000Z","tokenSource":"manual"}}}`}
	}
	return nil
}
