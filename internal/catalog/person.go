package catalog

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/catalog/grammar"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// actsForPerson asks about a command that spends the person's money or speaks in their name.
func actsForPerson(in *invocation, line grammar.Line) {
	spendsBy(in, line)
	if line.Speaks() {
		speaks(in, in.cmd.name)
	}
	if entry.Like("gh|glab", in.cmd.name) {
		postsOnCodeHost(in)
	}
}

func spendsBy(in *invocation, line grammar.Line) {
	if size := line.Rents(); size != "" {
		in.change(effect.Risky, "money.machines", "starts costly machines ("+gap.Show(size)+")", "Say what it would cost, and let the person start them.")
	}
	if verb := line.Pays(); verb != "" {
		spends(in, verb)
	}
}

// toolLine reads the call of an MCP tool as a command line, with its first few arguments as options.
func toolLine(server, name, input string) grammar.Line {
	const maxOptions = 32
	args := []string{name}
	gjson.Parse(input).ForEach(func(key, value gjson.Result) bool {
		if value.Type != gjson.JSON {
			args = append(args, gap.Inert("--"+key.Str+"="+value.String()))
		}
		return len(args) < maxOptions
	})
	return grammar.Parse(server, args)
}

func spends(in *invocation, through string) {
	in.change(effect.Risky, "money.pay", "spends the person's money ("+through+")", "Say what it would cost, and let the person pay.")
}

func speaks(in *invocation, through string) {
	in.change(effect.Risky, "person.message", "sends a message in the person's name, through "+through, "Write a draft, and let the person send it.")
}

// postsOnCodeHost finds the repository in which gh or glab opens or comments on something.
func postsOnCodeHost(in *invocation) {
	args := in.cmd.parse("-R --repo -X --method -H -f -F --field --raw-field -t --title -b --body -m --message -d --description --input -q --jq")
	repo := args.Value("-R --repo")
	if repo == "" {
		repo = in.cmd.setHere("GH_REPO")
	}
	switch {
	case entry.Any([]string{"issue|pr|mr|discussion create|new|comment|note|review", "issue|pr close|reopen -c|--comment"}, args):
		if _, address, ok := strings.Cut(args.Word(2), "://"); ok {
			_, repo, _ = strings.Cut(address, "/")
		}
	case entry.Any([]string{"api *repos/*/issues*|*repos/*/pulls*|*repos/*/comments* -f|-F|--field|--raw-field|--input"}, args):
		if _, repo, _ = strings.Cut(args.Word(1), "repos/"); strings.EqualFold(args.Value("-X --method"), "GET") {
			return
		}
	default:
		return
	}
	if !args.Has("-w --web") {
		postsTo(in, repo)
	}
}

// postsTo asks about a post to OWNER/NAME, unless one of the project's remotes has that owner.
func postsTo(in *invocation, repo string) {
	names := strings.Split(strings.TrimPrefix(repo, "https://"), "/")
	if len(names) > 2 && strings.Contains(names[0], ".") {
		names = names[1:]
	}
	if len(names) < 2 || gap.In(names[0]) || strings.ContainsAny(names[0], "{:") {
		return
	}
	owner := strings.ToLower(names[0])
	isOurs := slices.ContainsFunc([]string{"origin", "upstream", "fork"}, func(remote string) bool {
		address := strings.ToLower(in.call.machine.GitConfig(in.cmd.Dir, "remote."+remote+".url"))
		return strings.Contains(address, "/"+owner+"/") || strings.Contains(address, ":"+owner+"/")
	})
	if !isOurs {
		in.change(effect.Risky, "person.post", "posts in the person's name to "+names[0]+"/"+gap.Show(names[1])+", which is not this project's",
			"Write a draft, and let the person post it.")
	}
}

// requestForPerson is actsForPerson for an HTTP request that changes something on another machine.
func requestForPerson(in *invocation, r request, host string) {
	address, _, _ := strings.Cut(strings.ToLower(r.url), "?")
	address = strings.TrimSuffix(address, "/")
	const messages = "smtp://*|smtps://*|*/mail/send|*/sendmail|*/messages/send|*/send-email|*/email/send|*/emails/send|*/actions/send|*/smtp/email|" +
		"*mailgun.net/*/messages|*resend.com/emails*|*postmarkapp.com/email*|*twilio.com/*/messages.json|*/2/tweets|*/api/v1/statuses"
	const payments = "*stripe.com/v1/charges|*stripe.com/v1/refunds|*stripe.com/v1/payouts|*stripe.com/v1/transfers|*/payments/payouts|*/purchase|*/buy"
	switch sent := strings.Join(in.cmd.Args, " "); {
	case entry.Like("*sandbox*|*mailtrap*|*mailhog*|*mailpit*", host), strings.Contains(sent, "sk_test_"), strings.Contains(sent, "TEST_"):
	case entry.Like(messages, address):
		speaks(in, host)
	case entry.Like(payments, address):
		spends(in, host)
	case host == "api.github.com" && entry.Like("*/issues|*/comments|*/pulls|*/reviews", address):
		_, repo, _ := strings.Cut(address, "/repos/")
		postsTo(in, repo)
	}
}
