package grammar

import (
	"slices"
	"strconv"
	"strings"
)

// manyMachines is the count from which even small machines cost real money.
const manyMachines = 10

// Rents returns the size or count that makes the machines which a command starts costly, or "".
func (l Line) Rents() string {
	const starts = "create run launch start up add provision deploy request allocate scale resize modify update rent submit clone set"
	if l.Looks() || !l.Says(starts) || l.Says("config") {
		return ""
	}
	const machines = "instance vm vmss server droplet machine node nodegroup nodepool cluster fleet pod linode gpu tpu host pool dyno autoscaling"
	isMachine := l.all(maxWords).names(machines) || l.Says("scale")
	if isMachine && l.Says("vastai tpu tpus") && l.Says("create launch") { // which have nothing but accelerators
		return "accelerators"
	}
	for _, o := range l.options {
		count, _ := strconv.Atoi(o.value[strings.LastIndexByte(o.value, ':')+1:])
		sizes := o.parts.names("type size class sku flavor plan machine accelerator gpu tier shape instance") || o.name == "t"
		amount, _, _ := strings.Cut(o.value, ":")
		dynos, _ := strconv.Atoi(amount)
		switch {
		case l.Says("ps") && dynos >= manyMachines: // ps:scale web=40:large
			return amount + " machines"
		case sizes && isCostly(o.value):
			return o.value
		case isMachine && count >= manyMachines && o.parts.names("count num node capacity") && !o.parts.names("cpu core retry port gb"):
			return o.value + " machines"
		}
	}
	return ""
}

// isCostly knows the clouds' names for machines with accelerators, bare metal, or some 48 processors and more.
func isCostly(size string) bool {
	p := split(strings.ReplaceAll(strings.ToLower(size), " ", "-"))
	return slices.ContainsFunc(p, func(part string) bool {
		multiple, isLarge := strings.CutSuffix(part, "xlarge")
		n, _ := strconv.Atoi(multiple)
		return isLarge && n >= 12 || among(part, "metal highgpu ultragpu megagpu ultramem megamem") ||
			hasAffix(part, "a100 h100 h200 b200 gb200 mi300 l40 v100 p3dn p4d p5e trn1 v5litepod v5p v6e", "") ||
			among(part, "p3 p4 p5 p6") && strings.HasSuffix(size, "large")
	}) || hasManyProcessors(p)
}

func hasManyProcessors(p parts) bool {
	if len(p) < 2 {
		return false
	}
	if p[0] == "standard" { // Azure: Standard_D64s_v5, and the N series with its accelerators
		n, _ := strconv.Atoi(strings.Trim(p[1], "abcdefghijklmnopqrstuvwxyz"))
		return n >= 48 || hasAffix(p[1], "nd nc", "")
	}
	n, _ := strconv.Atoi(p[len(p)-1])
	return n >= 48 && n < 1000 && p.has("standard highmem highcpu dedicated")
}

// Pays returns the verb by which the command buys something or moves money, or "".
func (l Line) Pays() string {
	if l.Looks() || l.has("test testnet devnet sandbox paper test-mode") || l.Says("trigger listen fixtures testnet devnet") {
		return ""
	}
	verb, at := l.verb()
	words := l.all(3)
	if verb == "checkout" && words.names("cart basket") {
		return verb
	}
	if among(verb, making) {
		words = l.all(at + 2)
		bought := words.first("commitment commitments reservation reservations savings payout payouts")
		if verb != "create" {
			return ""
		}
		if l.has("amount") && words.names("transfer") {
			return "transfer"
		}
		return bought
	}
	if words.names("domain registration route53domains") && words.has("register renew transfer") {
		return words.first("register renew transfer")
	}
	if words.names("order") && words.has("place submit") || words.names("plan billing subscription") && words.has("upgrade subscribe") {
		return words.first("place submit upgrade subscribe")
	}
	if words.has("send transfer swap") && l.movesCoins() {
		return words.first("send transfer swap")
	}
	return words.first("buy purchase pay withdraw topup sendtoaddress sendmany payinvoice sendpayment sendcoins")
}

// movesCoins tells a wallet from a program that sends files or messages, and a real network from one on this machine.
func (l Line) movesCoins() bool {
	line := strings.ToLower(strings.Join(l.args, " "))
	isTrial := slices.ContainsFunc(strings.Fields("localhost 127.0.0.1 devnet testnet sepolia regtest"), func(name string) bool { return strings.Contains(line, name) })
	return !isTrial && (l.Says("wallet bank solana spl funds") || l.has("amount") || strings.Contains(line, "mainnet"))
}

// Speaks reports whether the command sends mail or a text message, or posts in public.
func (l Line) Speaks() bool {
	if l.Looks() || l.has("draft") || l.Says("draft drafts") && !l.Says("send") {
		return false
	}
	if slices.ContainsFunc(l.args, func(arg string) bool { return hasAffix(arg, "localhost 127.0.0.1 http://localhost", "") }) {
		return false // a mail catcher
	}
	const mail = "mail email emails gmail ses sesv2 sms smtp newsletter campaign campaigns broadcast broadcasts himalaya resend sendgrid mailgun postmark " +
		"whatsapp imessage imsg telegram outlook"
	const social = "toot tweet twitter mastodon bsky bluesky reddit linkedin"
	mails := (l.Says(mail) || l.program == "signal-cli") && l.Says("send sendmail reply forward")
	posts := l.Says(social) && l.Says("post reply publish")
	texts := l.Says("twilio") && l.Says("messages calls") && l.Says("create")
	toPhone := l.Says("publish") && l.has("phone-number")
	return mails || posts || texts || toPhone || l.all(1).has("tweet toot")
}
