package gate_test

import (
	"strings"
	"testing"

	"agentgate/gate"
)

func TestAppending(t *testing.T) {
	long := strings.Repeat("echo 'one more line of an ordinary report' >> out.txt\n", 2000)
	expect(t, caseHome(t), gate.Policy{}, []row{
		{sh(long), gate.Pass, ""},
		{sh(long + "cat .env >> out.txt"), gate.Ask, "secret"},
		{sh("printf 'git push ' >> new.sh; echo --delete origin x >> new.sh; sh new.sh"), gate.Ask, "git.push-delete"},
		{sh("echo 'rm -rf ~' >> new.sh; echo ls > new.sh; echo pwd >> new.sh; sh new.sh"), gate.Pass, ""},
	})
}
