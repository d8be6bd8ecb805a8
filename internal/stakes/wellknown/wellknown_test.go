package wellknown_test

import (
	"strings"
	"testing"

	"agentgate/internal/effect"
	"agentgate/internal/stakes/wellknown"
)

func TestNames(t *testing.T) {
	secrecy := func(class wellknown.Class) func(string) bool {
		return func(p string) bool { return wellknown.Secrecy(p) == class }
	}
	guard := func(want effect.Guard, whole bool) func(string) bool {
		return func(p string) bool { return wellknown.Guard(p, whole) == want }
	}
	for name, c := range map[string]struct {
		is      func(string) bool
		yes, no string
	}{
		"secret": {secrecy(wellknown.Secret), "/a/.env /a/.ENV.local /h/.ssh/work /h/.aws/sso/cache/x /private/etc/shadow",
			"/a/.env.example /a/.env.ts /h/.ssh/id_rsa.pub /h/.ssh/config /a/node_modules/x/.env"},
		"maybe":    {secrecy(wellknown.Maybe), "/a/x.pem /a/secrets.yaml /a/.envrc /a/service-account.json", "/a/secrets.go"},
		"gate":     {guard(effect.GateFiles, false), "/a/.gate.toml /a/b/.GateIgnore", "/a/x.gate.toml /a/.gate.toml.md"},
		"host":     {guard(effect.HookSettings, false), "/a/.claude/settings.json /a/.github/hooks/x.json", "/a/.claude /a/.github/workflows/x.yml"},
		"holds":    {guard(effect.HookSettings, true), "/a/.claude /h/.codeium/windsurf", "/a/.github /a"},
		"git":      {guard(effect.GitHooks, true), "/a/.git/hooks/pre-push /a/.git/config /a/.husky", "/a/.git /a/.git/index"},
		"start-up": {func(p string) bool { return wellknown.HomeGuard(p) == effect.Startup }, ".zshrc .config/fish/config.fish", "dotfiles/.zshrc"},
		"vital":    {wellknown.IsVital, "/ /etc /home/x /Users/x C:/ C:/Users/x D:/Windows /mnt/c", "/etc/x /home/x/a /tmp C:/Users/x/a /mnt/data"},
		"disk":     {wellknown.IsDisk, "/dev/sda /dev/nvme0n1p1 /dev/mapper/x //./PhysicalDrive0", "/dev/null /dev/shm/x /a/dev/sda"},
		"sink":     {wellknown.IsSink, "/dev/null /dev/fd/3", "/dev/sda /dev/nullx"},
		"temp":     {func(p string) bool { _, ok := wellknown.TempRoot(p); return ok }, "/tmp /var/tmp/x C:/Users/x/AppData/Local/Temp/y", "/tmpx /a/tmp C:/a/tmp"},
		"always":   {wellknown.AlwaysRebuilt, "node_modules/x a/__pycache__ x.pyc", "dist src/modules"},
		"usually":  {wellknown.UsuallyRebuilt, "dist build-debug tmp_x.py a.out", "build.sh template.html data"},
		"ignored":  {wellknown.RebuiltIfIgnored, "bin/x a/vendor x.js", "data uploads/x.png .env"},
		"data":     {wellknown.IsData, "dev.sqlite terraform.tfstate.backup", "test.db tmp.db db.go"},
	} {
		for want, paths := range map[bool]string{true: c.yes, false: c.no} {
			for p := range strings.FieldsSeq(paths) {
				if c.is(p) != want {
					t.Errorf("%s: %s should be %v", name, p, want)
				}
			}
		}
	}
}
