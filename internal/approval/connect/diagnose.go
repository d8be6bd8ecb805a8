package connect

import (
	"context"
	"errors"
	"net/http"

	"agentgate/gate"
	"agentgate/internal/config"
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
	var checks []Check
	if LocalSwitch().AnyKilled() {
		checks = append(checks, Check{Name: "kill switch", Detail: "gate kill has stopped agents on this machine", Fix: "gate resume"})
	}
	if cfg.Offline {
		return append(checks, Check{Name: "approver", OK: true, Detail: "none, because " + config.Path() + " sets offline"})
	}
	account, err := Find(cfg)
	if errors.Is(err, gate.ErrNoApprover) {
		return append(checks, Check{Name: "approver", OK: true, Detail: "none, so questions stay at the desk; gate login connects a phone"})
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
	return probe(ctx, server, account.URL), nil
}

func probe(ctx context.Context, server *remote.Pushary, address string) []Check {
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
	switch {
	case said.Paired == nil:
		return append(checks, Check{Name: "phone", OK: true, Detail: "the server does not say whether one is paired; gate login --test asks it a question"})
	case *said.Paired && said.Silent:
		return append(checks, Check{
			Name: "phone", OK: true, Warns: true, Detail: "a device is signed in, but none gets notifications, so a question is seen only in an open page",
			Fix: "turn notifications on under Devices, on the phone",
		})
	case *said.Paired:
		return append(checks, Check{Name: "phone", OK: true, Detail: "a device is signed in"})
	}
	return append(checks, Check{Name: "phone", Detail: "no device is signed in", Fix: "run gate-server link on the server, and open the link on the phone"})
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
	return []Check{check}, nil
}

func unreachable(err error) Check {
	fix := "check the address, the network and HTTPS_PROXY"
	if refusal, ok := errors.AsType[*remote.StatusError](err); ok && (refusal.Code == http.StatusUnauthorized || refusal.Code == http.StatusForbidden) {
		fix = "make a new key, then gate login"
	}
	return Check{Name: "server", Detail: err.Error(), Fix: fix}
}
