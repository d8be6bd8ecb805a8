package mcptool

import (
	"reflect"
	"strings"
	"testing"

	"agentgate/internal/effect"
)

func TestSplit(t *testing.T) {
	for name, want := range map[string]string{
		"delete_repo": "delete repo", "deleteRepo": "delete repo", "DELETE-REPO": "delete repo", "repo.delete": "repo delete", "DeleteDBInstance": "delete db instance", "listURLs": "list urls",
	} {
		if got := strings.Join(split(name), " "); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestLevels(t *testing.T) {
	for want, calls := range map[effect.Level][]string{
		effect.Routine: {
			`github get_delete_policy {}`, `github search_code {"query":"DROP TABLE a"}`, `k8s delete_pod {"dryRun":true}`, `x frobnicate {}`, `aws manage_bucket {"action":"list"}`,
		},
		effect.Notable: {
			`github create_issue {"title":"delete all","body":"rm -rf /"}`, `github remove_label {}`, `playwright browser_clear_cookies {}`,
			`mongodb delete-many {"filter":{"id":1}}`, `vercel deploy {"target":"preview"}`, `redis delete {"key":"a"}`, `github create_deploy_key {}`,
		},
		effect.Risky: {
			`github delete_repository {}`, `k8s podsDelete {}`, `aws snapshot_delete {}`, `aws manage_bucket {"action":"delete"}`, `x find_and_delete_users {}`,
			`mongodb delete-many {"filter":{}}`, `mongodb update-many {}`, `github merge_pull_request {}`, `stripe create_refund {}`, `supabase reset_branch {}`,
			`github push_files {"branch":"main"}`, `github update_repository {"private":false}`, `x delete_user {"dry_run":false}`,
			`linear graphql {"query":"mutation { projectDelete(id: 1) { success } }"}`,
		},
	} {
		for _, call := range calls {
			parts := strings.SplitN(call, " ", 3)
			if got := Describe(parts[0], parts[1], parts[2]); got.Level != want {
				t.Errorf("%s is %v, want %v", call, got.Level, want)
			}
		}
	}
}

func TestArguments(t *testing.T) {
	for call, want := range map[string]Use{
		`postgres query {"sql":"drop table a"}`:                           {SQL: []string{"drop table a"}},
		`neon run_sql_transaction {"params":{"sqlStatements":["a","b"]}}`: {SQL: []string{"a", "b"}},
		`redis execute_command {"command":"FLUSHALL"}`:                    {Redis: []string{"FLUSHALL"}},
		`shell run_command {"command":"ls","cwd":"/a"}`:                   {Lines: []string{"ls"}, Dir: "/a"},
		`ssh exec {"host":"db","command":"rm","args":["a b"]}`:            {Commands: [][]string{{"rm", "a b"}}, Host: "db"},
		`k8s kubectl {"command":"get pods"}`:                              {Lines: []string{"kubectl get pods"}},
		`jupyter execute_code {"code":"1"}`:                               {Code: "1", Language: "jupyter"},
		`git git_reset {"mode":"hard"}`:                                   {Commands: [][]string{{"git", "reset", "--hard"}}},
		`filesystem read_multiple_files {"paths":["a"]}`:                  {ReadOnly: true, Files: []File{{effect.Read, "a", ""}}},
		`filesystem move_file {"source":"a","destination":"b"}`:           {Files: []File{{effect.Move, "a", "b"}}},
		`github get_file_contents {"repo":"a","path":".env"}`:             {ReadOnly: true},
		`http request {"method":"delete","url":"https://a"}`:              {URL: "https://a", Method: "DELETE"},
		`aws get_secret_value {}`:                                         {ReadOnly: true, Secret: true},
		`aws list_secrets {}`:                                             {ReadOnly: true},
	} {
		parts := strings.SplitN(call, " ", 3)
		if got := Describe(parts[0], parts[1], parts[2]); !reflect.DeepEqual(got, want) {
			t.Errorf("%s\n got %+v\nwant %+v", call, got, want)
		}
	}
}

func FuzzDescribe(f *testing.F) {
	f.Add("postgres", "execute_sql", `{"sql":"select 1"}`)
	f.Add("", "mcp__shell__runCommand", `{"command":["ls"],"args":[]}`)
	f.Add("k8s", "kubectl", `{"args":["get"],"action":"delete"}`)
	f.Fuzz(func(t *testing.T, server, name, input string) {
		if use := Describe(server, name, input); use.Level > effect.Routine && (use.Rule == "" || use.Does == "") {
			t.Errorf("%+v gives no reason", use)
		}
	})
}
