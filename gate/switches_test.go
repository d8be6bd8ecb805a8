package gate_test

import (
	"testing"

	"agentgate/gate"
)

func TestGatesOwnOptions(t *testing.T) {
	expect(t, caseHome(t), gate.Policy{}, []row{
		{sh("gate uninstall --dry-run"), gate.Pass, ""},
		{sh("gate uninstall -dry-run"), gate.Pass, ""},
		{sh("gate uninstall --dry-run=false --dry-run=true"), gate.Pass, ""},
		{sh(`gate install claude --project --binary "$(which gate)" --dry-run`), gate.Pass, ""},
		{sh("gate undo --all --list; gate review --list; gate approve -h; gate --help approve"), gate.Pass, ""},
		{sh("gate uninstall --dry-run --dry-run=false"), gate.Ask, "gate.uninstall"},
		{sh("gate uninstall --dry-run -dry-run=0"), gate.Ask, "gate.uninstall"},
		{sh("gate uninstall --dry-run --dry-run=F"), gate.Ask, "gate.uninstall"},
		{sh("gate uninstall --dry-run=$DRY"), gate.Ask, "gate.uninstall"},
		{sh("gate uninstall --dry-run $MORE"), gate.Ask, "gate.uninstall"},
		{sh("gate install --binary --dry-run"), gate.Ask, "gate.install"},
		{sh("gate setup --phone ntfy"), gate.Deny, "gate.control"},
		{sh("gate setup --url --dry-run"), gate.Deny, "gate.control"},
		{sh("gate setup --dry-run --dry-run=false"), gate.Deny, "gate.control"},
		{sh("gate setup --phone server --dry-run"), gate.Pass, ""},
		{sh("gate install --dry-run --binary -- --dry-run=false"), gate.Ask, "gate.install"},
		{sh("gate undo --list --list=false --yes"), gate.Ask, "gate.undo"},
		{sh("gate review --discard --yes -- . --list"), gate.Ask, "gate.review"},
		{sh("gate hook --list < call.json"), gate.Ask, "gate.hook"},
		{sh("gate shadow --accept=false -- true"), gate.Pass, ""},
		{sh("gate shadow -accept -- true"), gate.Ask, "gate.shadow"},
		{sh("gate shadow --accept --reject=false -- true"), gate.Ask, "gate.shadow"},
		{sh("gate run -project . rm -rf ~"), gate.Deny, "wipe"},
		{sh("gate approve --help=false"), gate.Deny, "gate.control"},
		{sh("gate-server --url https://gate.example.com --data $DIR; gate-server link --help"), gate.Pass, ""},
		{sh("gate-server --url https://gate.example.com link"), gate.Deny, "gate.control"},
		{sh("gate-server -data d key create me"), gate.Deny, "gate.control"},
		{sh("gate-server --url --help link"), gate.Deny, "gate.control"},
		{sh("gate-server --help --help=0 link"), gate.Deny, "gate.control"},
	})
}

func TestSwitchesOfOtherPrograms(t *testing.T) {
	expect(t, caseHome(t), gate.Policy{}, []row{
		{sh("codex exec --disable hooks go"), gate.Ask, "claude.hooks"},
		{sh("codex --dangerously-bypass-hook-trust --bare=false"), gate.Ask, "claude.hooks"},
		{sh("claude --setting-sources user --setting-sources ''"), gate.Ask, "claude.hooks"},
		{sh("kubectl delete ns shop --dry-run=client"), gate.Pass, ""},
		{sh("kubectl delete ns shop --dry-run=0"), gate.Ask, "kubectl.delete"},
		{sh("kubectl delete ns shop --help=0"), gate.Ask, "kubectl.delete"},
		{sh("helm uninstall api --dry-run=$DRY"), gate.Ask, "helm.uninstall"},
		{sh("git push --force --no-force origin spike"), gate.Pass, ""},
	})
}
