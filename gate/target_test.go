package gate_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/testkit/testhome"
)

func TestATargetIsNamed(t *testing.T) {
	app := filepath.Join(caseHome(t), "app")
	testhome.Git(t, app, "remote add live ssh://deploy@web.example.com/srv/app.git")
	for command, want := range map[string]struct{ name, class, rule string }{
		"psql -h prod-db.example.com shop -c 'DELETE FROM a WHERE id = 1'":  {"prod-db.example.com/shop", "production", "sql.write"},
		"DATABASE_URL=postgres://db.example.com/shop prisma migrate deploy": {"db.example.com/shop", "unnamed", "prisma.migrate"},
		"RAILS_ENV=production rspec":                                        {"production", "production", "target.tests"},
		"kubectl --context eu -n web delete pod a":                          {"eu/web", "other", "kubectl.delete"},
		"dropdb shop_test":                                     {"localhost/shop_test", "disposable", ""},
		"dropdb shop_test; dropdb shop":                        {"localhost/shop", "other", "dropdb.drop"},
		"ssh prod-1 sudo systemctl reload nginx":               {"prod-1", "production", "systemctl.change"},
		"git push live feature/login":                          {"live at web.example.com", "production", "git.push-production"},
		"psql -h prod-db.example.com shop -c 'SELECT 1'; ls .": {},
	} {
		d := judge(t, app, gate.Policy{}, sh(command))
		if d.Target != want.name || d.TargetClass != want.class || d.Rule != want.rule {
			t.Errorf("%s: got %q, %q and %q, want %q", command, d.Target, d.TargetClass, d.Rule, want)
		}
		if d.Verdict != gate.Ask {
			continue
		}
		q, err := gate.NewQuestion(gate.Call{Dir: app, Actions: []gate.Action{sh(command)}}, d)
		if err != nil || !strings.Contains(strings.Join(q.Stakes, "\n"), want.name) || !strings.Contains(d.Reason, want.name) {
			t.Errorf("%s: the target is not in %q and %q: %v", command, q.Stakes, d.Reason, err)
		}
	}
}

func TestNoPasswordEntersATargetsName(t *testing.T) {
	app := filepath.Join(caseHome(t), "app")
	for _, password := range []string{"zqzq", "zq@zq", "zq/zq", "12?zqzq", "zq@zq?zq=zq", "zq;zq=zq", "zq#zq", "zq:zq", "zq(zq)", "12/zq", "zq=zq"} {
		for _, address := range []string{
			"postgres://app:PW@prod.example.com/shop", "mysql://app:PW@prod.example.com:3306/shop?ssl=true", "app:PW@tcp(prod.example.com:3306)/shop",
			"host=prod.example.com dbname=shop password=PW", "Server=prod.example.com;Database=shop;Password=PW", "jdbc:postgresql://prod.example.com/shop?user=app&password=PW",
			"jdbc:sqlserver://prod.example.com;databaseName=shop;password=PW", "db:pg://app:PW@prod.example.com/shop",
		} {
			address = strings.Replace(address, "PW", password, 1)
			testhome.Write(t, app, map[string]string{".env": "DATABASE_URL='" + address + "'\n", "sqitch.conf": "[engine]\ntarget = " + address + "\n"})
			for _, command := range []string{"prisma migrate deploy", "sqitch deploy"} {
				d := judge(t, app, gate.Policy{}, sh(command))
				if all, _ := json.Marshal(d); strings.Contains(string(all), "zq") || command != "sqitch deploy" && d.TargetClass != "production" {
					t.Errorf("%s at %s: %s, %s", command, address, d.Target, d.Reason)
				}
			}
		}
	}
}

func TestAnUnreadableFileGivesNoDisposableTarget(t *testing.T) {
	tooLong := strings.Repeat("# padding\n", 200_000)
	for file, c := range map[string]struct{ text, command string }{
		"app/.env":                {"DATABASE_URL=postgres://localhost/shop_test\n", "prisma migrate reset"},
		"app/config/database.yml": {"test:\n  database: shop_test\n", "RAILS_ENV=test rails db:drop"},
		".kube/config":            {"current-context: kind-dev\n", "kubectl delete namespace shop"},
		".my.cnf":                 {"[client]\nuser = dev\n", "mysql shop_test -e 'DROP TABLE users'"},
	} {
		t.Run(file, func(t *testing.T) {
			home := caseHome(t)
			testhome.Write(t, home, map[string]string{file: c.text})
			expect(t, home, gate.Policy{}, []row{{sh(c.command), gate.Pass, ""}})
			testhome.Write(t, home, map[string]string{file: c.text + tooLong})
			if d := judge(t, filepath.Join(home, "app"), gate.Policy{Disposable: []string{"*"}}, sh(c.command)); d.Verdict != gate.Ask {
				t.Errorf("got %s on %q", d.Verdict, d.Target)
			}
		})
	}
}

func TestRulesMatchTargets(t *testing.T) {
	home := caseHome(t)
	expect(t, home, gate.Policy{Rules: []gate.Rule{{Verdict: gate.Deny, Target: "production"}, {Verdict: gate.Ask, Target: "*staging*"}}}, []row{
		{sh("kubectl --context eu-prd scale deploy/a --replicas 2"), gate.Deny, "rule"},
		{sh("kubectl --context eu-prd get pods"), gate.Pass, ""},
		{sh("redis-cli -h staging.example.com set a b"), gate.Ask, "rule"},
		{sh("redis-cli set a b"), gate.Pass, ""},
	})
	expect(t, home, gate.Policy{Rules: []gate.Rule{{Verdict: gate.Allow, Command: "kubectl", Target: "web"}}}, []row{
		{sh("kubectl --context eu -n web delete pod a"), gate.Pass, ""},
		{sh("kubectl --context eu -n db delete pod a"), gate.Ask, "kubectl.delete"},
		{sh("kubectl --context prod -n web delete pod a"), gate.Ask, "kubectl.delete"},
		{sh("kubectl --context $C -n web delete pod a"), gate.Ask, "kubectl.delete"},
	})
}

func TestAGrantIsForARuleAndItsTarget(t *testing.T) {
	app := filepath.Join(caseHome(t), "app")
	grants := func(address, command string) []gate.Grant {
		testhome.Write(t, app, map[string]string{".env": "DATABASE_URL=" + address + "\n"})
		return judge(t, app, gate.Policy{}, sh(command)).Grants
	}
	const shop, other = "postgres://db.example.com/shop", "postgres://db.example.com/books"
	first := grants(shop, "prisma migrate deploy")
	if len(first) != 1 || first[0].Rule != "prisma.migrate" || !strings.HasSuffix(first[0].Words, "on the remote database db.example.com/shop") {
		t.Fatalf("%+v", first)
	}
	if same := grants(shop, "npx prisma migrate deploy 2>&1 | tail"); !slices.Equal(first, same) {
		t.Errorf("the same rule and target give %+v", same)
	}
	for name, pair := range map[string][2][]gate.Grant{
		"database":                  {first, grants(other, "prisma migrate deploy")},
		"rule":                      {first, grants(shop, "prisma migrate reset")},
		"loaded code":               {first, grants(shop, "NODE_OPTIONS='-r ./x.js' prisma migrate deploy")},
		"table":                     {grants(shop, "psql app -c 'DROP TABLE a'"), grants(shop, "psql app -c 'DROP TABLE b'")},
		"database of an exact call": {grants(shop, "node seed.js"), grants(other, "node seed.js")},
	} {
		if len(pair[0]) == 0 || slices.Equal(pair[0], pair[1]) {
			t.Errorf("another %s has the same grant: %+v", name, pair[0])
		}
	}
}

func TestALeasePushOfOnesOwnBranchPasses(t *testing.T) {
	home := caseHome(t)
	testhome.Git(t, filepath.Join(home, "clean"), "commit --allow-empty -m mine", "update-ref refs/remotes/origin/feature/login HEAD",
		"commit --allow-empty -m theirs --author=Other<other@example.com>", "update-ref refs/remotes/origin/feature/pair HEAD")
	push := func(arguments string) gate.Action { return sh("cd ../clean && git push " + arguments) }
	expect(t, home, gate.Policy{}, []row{
		{push("--force-with-lease"), gate.Pass, ""},
		{push("--force-with-lease --force-if-includes -u origin HEAD"), gate.Pass, ""},
		{push("--force-with-lease origin HEAD:feature/pair"), gate.Ask, "git.push-force"},
		{push("--force-with-lease origin HEAD:release/2"), gate.Ask, "git.push-force"},
		{push("--force-with-lease origin main"), gate.Ask, "git.push-force"},
		{push("--force-with-lease origin +feature/login"), gate.Ask, "git.push-force"},
		{push("--force-with-lease=other -f"), gate.Ask, "git.push-force"},
		{push("--force-with-lease --all"), gate.Ask, "git.push-force"},
		{push("--force-with-lease origin :feature/login"), gate.Ask, "git.push-delete"},
		{push("--force"), gate.Ask, "git.push-force"},
	})
}
