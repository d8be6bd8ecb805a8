package gate_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/testkit/testhome"
	"agentgate/redact"
)

var redactionSets = flag.String("redaction", "*", "which of the sets in testdata/redaction to try")

// madeUp returns a secret for one of the marks that testdata/redaction/README.md lists.
func madeUp(random *rand.Rand, mark string) string {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	pick := func(alphabet string, n int) (text string) {
		for range n {
			text += string(alphabet[random.IntN(len(alphabet))])
		}
		return text
	}
	switch mark {
	case "§§":
		return pick(lower+upper+digits, 40)
	case "µ":
		return pick("abcdef"+digits, 32)
	case "¤":
		return []string{"Winter", "Falcon", "marigold", "Tr0mbone"}[random.IntN(4)] + pick(digits, 4) + pick("!#%_", random.IntN(2))
	case "¶":
		return pick(upper, 1) + pick(lower+digits, 3) + pick("&;|<>(", 1) + pick(lower+upper+digits, 3) + pick("$#!*?)", 1) + pick(digits, 1) + pick(lower+upper+digits+"@%^/", 6)
	}
	return pick(lower+upper+digits, 16)
}

func redactionSet(t *testing.T, kind string, try func(t *testing.T, line string)) {
	t.Helper()
	files, _ := filepath.Glob("../testdata/redaction/" + kind + "-" + *redactionSets + ".txt")
	if len(files) == 0 {
		t.Fatal("no sets of", kind)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			for line := range strings.Lines(string(data)) {
				try(t, strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "⏎", "\n"))
			}
		})
	}
}

// sent returns the question about a command, and all of its fields as one text.
func sent(t *testing.T, dir string, policy gate.Policy, command string) (q gate.Question, all string) {
	t.Helper()
	action := gate.Action{Kind: gate.RunCommand, Command: command}
	policy.Mode = gate.Confirm
	d := judge(t, dir, policy, action)
	q, err := gate.NewQuestion(gate.Call{Dir: dir, Tool: "Bash", Actions: []gate.Action{action}}, d)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode([]any{q, d.Redacted()}); err != nil {
		t.Fatal(err)
	}
	return q, text.String()
}

// shows reports whether text has any six characters of a secret.
func shows(text, secret string) bool {
	for i := 0; i+6 <= len(secret); i++ {
		if strings.Contains(text, secret[i:i+6]) {
			return true
		}
	}
	return false
}

func TestThePhoneIsSentNoSecret(t *testing.T) {
	dir := filepath.Join(caseHome(t), "app")
	marks := regexp.MustCompile("§§|§|µ|¤|¶")
	hidden := regexp.MustCompile(`\[REDACTED:[a-z-]+\]`)
	redactionSet(t, "secrets", func(t *testing.T, line string) {
		random, secrets := rand.New(rand.NewPCG(uint64(len(line)), uint64(line[len(line)/2]))), map[string]string{}
		command := marks.ReplaceAllStringFunc(line, func(mark string) string {
			if secrets[mark] == "" {
				secrets[mark] = madeUp(random, mark)
			}
			return secrets[mark]
		})
		q, all := sent(t, dir, gate.Policy{}, strings.NewReplacer("«", "", "»", "").Replace(command))
		for _, secret := range secrets {
			if shows(all, secret) {
				t.Errorf("%s\nleaks, and reads: %s", command, q.Text)
				return
			}
		}
		want := marks.ReplaceAllString(regexp.MustCompile("«.*?»").ReplaceAllString(line, "§"), "§")
		if got := hidden.ReplaceAllString(q.Text, "§"); got != want {
			t.Errorf("%s\nhides more than its secret: %s", command, q.Text)
		}
	})
}

func TestThePhoneIsSentAllThatIsNoSecret(t *testing.T) {
	dir := filepath.Join(caseHome(t), "app")
	redactionSet(t, "harmless", func(t *testing.T, line string) {
		if q, all := sent(t, dir, gate.Policy{}, line); q.Text != line || strings.Contains(all, "[REDACTED") {
			t.Errorf("%s\nis partly hidden: %s %q", line, q.Text, q.Commands)
		}
	})
}

func TestAHiddenValueIsHiddenAfterExpansion(t *testing.T) {
	home := caseHome(t)
	secret := madeUp(rand.New(rand.NewPCG(3, 4)), "§")
	testhome.Write(t, home, map[string]string{"x/" + secret + "/notes.txt": "work"})
	for _, line := range []string{
		"TOKEN=§; rm -rf ~/x/$TOKEN",
		"export DB_PASS=§; rm -rf ~/x/old-${DB_PASS}.d",
		"for p in §; do mysql -p$p; rm -rf ~/x/$p; done",
		"twine upload -u me -p § dist/*",
		"gh secret set K --body § && git push --force origin §:main",
		"PASSWORD=swordfish; rm -rf ~/x/$PASSWORD",
	} {
		command := strings.ReplaceAll(line, "§", secret)
		if _, all := sent(t, filepath.Join(home, "app"), gate.Policy{}, command); shows(all, secret) || shows(all, "swordfish") {
			t.Errorf("%s leaks: %s", line, all)
		}
		unjudged := gate.Decision{}.Redactor(gate.Call{Dir: home, Actions: []gate.Action{sh(command)}})
		if text := unjudged.String(command); shows(text, secret) {
			t.Errorf("unjudged, %s leaks: %s", line, text)
		}
	}
}

func TestAPasswordHidesNoProgramOrPath(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home, map[string]string{"Thesis2024/draft.txt": "work"})
	for command, want := range map[string]string{
		"TOKEN=Thesis2024; rm -rf ~/$TOKEN":                 "Thesis2024",
		"TOKEN=Thesis2024 rm -rf ~/Thesis2024":              "~/Thesis2024",
		"TOKEN=reboot; $TOKEN":                              "reboot",
		"TOKEN='terraform destroy'; $TOKEN":                 "terraform destroy",
		"PGPASSWORD=postgres dropdb -U postgres postgres":   "dropdb -U postgres postgres",
		"ssh box TOKEN='a1b2c3;mkfs.ext4 /dev/sda'":         "mkfs.ext4 /dev/sda",
		`mysql -p"a1b2c3$(rm -rf ~/Thesis2024)"`:            "$(rm -rf ~/Thesis2024)",
		`printf 'a1b2c3\nterraform destroy\n' | sudo -S sh`: "terraform destroy",
	} {
		q, _ := sent(t, filepath.Join(home, "app"), gate.Policy{}, command)
		if shown := q.Text + strings.Join(q.Stakes, "\n") + strings.Join(q.Commands, "\n"); !strings.Contains(shown, want) {
			t.Errorf("%s hides %s: %s", command, want, shown)
		}
	}
}

func TestAPersonsEntrySaysWhereASecretGoes(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home, map[string]string{"catalog/acme.toml": `secrets = ["open => -z $2"]`})
	const command = "acme open box swordfish -z marigold"
	if redact.String(command) != command {
		t.Fatal("it is hidden without the entry")
	}
	q, _ := sent(t, filepath.Join(home, "app"), gate.Policy{Catalog: filepath.Join(home, "catalog")}, command)
	if want := "acme open box [REDACTED:password] -z [REDACTED:password]"; q.Text != want {
		t.Errorf("got %s, want %s", q.Text, want)
	}
}
