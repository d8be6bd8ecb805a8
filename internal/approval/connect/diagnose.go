package connect

import (
	"context"
	"errors"
	"net/http"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/qr"
	"agentgate/remote"
)

// A Check is one line of gate doctor.
type Check struct {
	Name   string
	OK     bool
	Warns  bool // it works, but not as the person may think
	Detail string
	Fix    string
}

// Diagnose checks the kill switch, key, server and phone. It asks no person
// anything. Having no approver is a choice, and not a failure.
func Diagnose(ctx context.Context, cfg config.Config) []Check {
	checks := diagnoseApprover(ctx, cfg) // first, since it fetches the team's policy
	return append(checks, diagnoseTeam(cfg)...)
}

func diagnoseApprover(ctx context.Context, cfg config.Config) []Check {
	var checks []Check
	if LocalSwitch().AnyKilled() {
		checks = append(checks, Check{Name: "kill switch", Detail: "gate kill has stopped agents on this machine", Fix: "gate resume"})
	}
	if cfg.Offline {
		return append(checks, Check{Name: "approver", OK: true, Detail: "none, because " + config.Path() + " sets offline"})
	}
	account, err := Find(cfg)
	if errors.Is(err, gate.ErrNoApprover) {
		if pinned := cfg.PinnedServer(); pinned != "" {
			return append(checks, Check{Name: "approver", Detail: "not connected to " + pinned + ", so the team's policy does not arrive", Fix: "gate login"})
		}
		return append(checks, Check{Name: "approver", OK: true, Detail: "none, so no phone rings and questions stay at the desk; gate setup connects one"})
	}
	var reached []Check
	switch {
	case err != nil:
	case account.Ntfy:
		reached, err = diagnoseNtfy(ctx, account)
	default:
		reached, err = diagnoseServer(ctx, account, cfg)
	}
	if err != nil {
		return append(checks, Check{Name: "key", Detail: err.Error(), Fix: "gate login"})
	}
	if cfg.Approver.Key != "" {
		checks = append(checks, Check{Name: "key", Detail: "in plain text in " + config.Path(), Fix: "gate login, which moves it"})
	} else {
		checks = append(checks, Check{Name: "key", OK: true, Detail: "from " + account.Source})
	}
	return append(checks, reached...)
}

// diagnoseServer fails only if the key cannot be had.
func diagnoseServer(ctx context.Context, account Account, cfg config.Config) ([]Check, error) {
	server, err := account.server(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return probe(ctx, server, account), nil
}

func probe(ctx context.Context, server *remote.Pushary, account Account) []Check {
	address := account.URL
	said, err := server.Probe(ctx)
	if err != nil {
		checks := []Check{unreachable(err)}
		if server.Cache.AnyKilled() {
			checks = append(checks, Check{
				Name: "kill switch", Detail: "it was on when last heard of, so calls are refused until the server says otherwise",
				Fix: "mend the connection; if the server or the key is gone for good, gate logout",
			})
		}
		return checks
	}
	reach := "a kill is seen at the next risky call"
	if said.Watchable {
		reach = "its kill switch is watched"
	}
	checks := []Check{{Name: "server", OK: true, Detail: address + " takes the key; " + reach}}
	if said.Killed {
		checks = append(checks, Check{Name: "kill switch", Detail: "the server has stopped this machine's agents", Fix: "lift it at " + address})
	}
	return append(checks, diagnosePhone(account, said))
}

// diagnosePhone says whether a phone can ring, from what the server knows and from the last test question.
func diagnosePhone(account Account, said remote.Account) Check {
	warn := func(detail, fix string) Check {
		return Check{Name: "phone", OK: true, Warns: true, Detail: detail, Fix: fix}
	}
	at, answered := account.Answered()
	switch {
	case said.Paired != nil && !*said.Paired:
		return Check{Name: "phone", Detail: "no device is signed in", Fix: "run gate-server link on the server, and open the link on the phone"}
	case said.Local:
		return warn("none can ring, since the server has no HTTPS address that a phone can open", "publish it as docs/guides/server.md shows, or use gate setup")
	case said.Silent:
		return warn("a device is signed in, but none gets notifications, so a question is seen only in an open page", "turn notifications on under Devices, on the phone")
	case said.DeskOnly:
		return warn("it does not ring, since the server's policy leaves questions to the desk", "change the policy on the server")
	case answered:
		return Check{Name: "phone", OK: true, Detail: "it answered a test question at " + at.Local().Format(time.DateTime)}
	case said.Paired != nil:
		return Check{Name: "phone", OK: true, Detail: "a device is signed in and gets notifications; gate login --test rings it"}
	}
	return warn("the server does not say whether one is paired, and none has answered a test question", "gate login --test")
}

// diagnoseNtfy fails only if the topics cannot be had.
func diagnoseNtfy(ctx context.Context, account Account) ([]Check, error) {
	topics, err := account.topics(ctx)
	if err != nil {
		return nil, err
	}
	check := Check{Name: "server", OK: true, Detail: "ntfy at " + account.URL + "; this machine can ask but cannot approve"}
	switch exposed, err := topics.Exposed(ctx); {
	case err != nil:
		check = unreachable(err)
	case exposed:
		check.Detail = "ntfy at " + account.URL + "; whoever learns the topic's name can approve"
	}
	if !check.OK {
		return []Check{check}, nil
	}
	phone := diagnosePhone(account, remote.Account{})
	if phone.Warns && qr.IsLocal(account.URL) {
		phone.Detail = "none has answered a test question, and only this machine can open " + account.URL
	}
	return []Check{check, phone}, nil
}

func unreachable(err error) Check {
	fix := "check the address, the network and HTTPS_PROXY"
	if refusal, ok := errors.AsType[*remote.StatusError](err); ok && (refusal.Code == http.StatusUnauthorized || refusal.Code == http.StatusForbidden) {
		fix = "make a new key, then gate login"
	}
	return Check{Name: "server", Detail: err.Error(), Fix: fix}
}
