package settings

import (
	"strings"
	"testing"
)

func TestAValueIsFoundInEachFormat(t *testing.T) {
	variable := func(name string) string { return map[string]string{"HOST": "db"}[name] }
	for _, c := range []struct{ file, text, keys, want string }{
		{"database.yml", "base: &base\r\n  host: db # ours\r\ntest:\r\n  <<: *base\r\n", "test.host", "db"},
		{"database.yml", "test:\n  host: <%= ENV.fetch(\"OTHER\") { \"spare\" } %>\n", "test.host", "spare"},
		{"database.yml", "test:\n  host: <%= Vault.read(:host) %>\n", "test.host", Unknown},
		{"config", "contexts:\n- context: {cluster: eu}\n  name: a\n", "contexts.a.context.cluster", "eu"},
		{"knexfile.js", "x = { // host: 'old'\n host: process.env.HOST || 'spare' }", "x.host", "db"},
		{"settings.py", "D = {'default': {'HOST': os.environ.get('HOST', 'spare')}}", "D.default.HOST", "db"},
		{"wp-config.php", "<?php define( 'DB_HOST', 'db' );", "define.DB_HOST", "db"},
		{"application.properties", "datasource.url=jdbc:mysql://${HOST:spare}/a", "datasource.url", "jdbc:mysql://db/a"},
		{".my.cnf", "[client]\n; host = old\nhost = \"db\"\n", "client.host", "db"},
		{"~/.ssh/config", "Host a b\n  HostName db\n", "b.HostName", "db"},
	} {
		got := ""
		for _, s := range Parse(c.file, c.text) {
			if strings.Join(s.Keys, ".") == c.keys {
				got = Expand(s.Value, variable)
			}
		}
		if got != c.want {
			t.Errorf("%s in %q is %q, want %q", c.keys, c.text, got, c.want)
		}
	}
}

func TestNestingAndRepeatingAreBounded(t *testing.T) {
	doubling := "a: &a\n  x: 1\n" + strings.Repeat("a: &a\n  b: *a\n  c: *a\n", 100)
	for file, text := range map[string]string{"a.yml": doubling, "b.yml": strings.Repeat("- ", 10_000), "c.js": strings.Repeat("{a:1,", 100_000)} {
		if found := Parse(file, text); len(found) > 4*maxSettings {
			t.Errorf("%s gives %d settings", file, len(found))
		}
	}
}

// Whatever a file holds, reading it ends, and a setting that is added to its end is found.
func FuzzALaterSettingIsFound(f *testing.F) {
	for _, seed := range []string{"a: &a\n  <<: *a\n- [", "x = { // '\n a: `${", "[a.b\nc = \"<%= ${", "Host a\nMatch all", "<env name=\"a\" <!--"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Variables(text)
		for _, file := range []string{"a.js", "a.yml", "config"} {
			for _, s := range Parse(file, text) {
				if got := Expand(s.Value, strings.ToLower); !strings.Contains(s.Value, "$") && got != s.Value {
					t.Errorf("%q has no variable, and expands to %q", s.Value, got)
				}
			}
		}
		found := Parse("a.ini", text+"\n[client]\nhost = db\n")
		if last := found[len(found)-1]; strings.Join(last.Keys, ".") != "client.host" || last.Value != "db" {
			t.Errorf("the last setting is %q", last)
		}
	})
}
