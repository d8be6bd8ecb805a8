package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"agentgate/internal/sys/wire"
	"agentgate/policycache"
)

const statusTimeout = 3 * time.Second

// A status is the live state of one agent run.
type status struct {
	Standing
	session       string
	at            time.Time
	killed        bool
	override      string
	watchable     bool
	paired        *bool
	silent, local bool
	protocol      int
	policyVersion string
	teamTag       *string
	err           error
}

// tellsEndings reports whether the server keeps how each question ended, and takes the hook's word on it.
func (s status) tellsEndings() bool { return s.protocol >= wire.Protocol }

type modeReply struct {
	Kill     *bool
	Override struct{ Mode string }
	// The rest is gate-server's.
	Standing
	Watch         bool
	Version       string
	Sessions      []string
	Paired        *bool
	Silent, Local bool
	Protocol      int
	PolicyVersion string
	TeamPolicy    *string
}

// Killed reports whether the run is stopped. It asks the server only if fresh
// is set or a kill is remembered, and a remembered kill stands until the
// server says that it is lifted.
func (p *Pushary) Killed(ctx context.Context, session string, fresh bool) (bool, error) {
	if !fresh && !p.Cache.Killed(session) {
		return false, nil
	}
	live := p.takeStatus(ctx, session, &p.unused)
	if fresh {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.recent = &live
	}
	return live.killed, live.err
}

// takeStatus uses, once, what an earlier step fetched a moment before for the same call.
func (p *Pushary) takeStatus(ctx context.Context, session string, earlier **status) status {
	p.mu.Lock()
	recent := *earlier
	*earlier = nil
	p.mu.Unlock()
	if recent != nil && recent.session == session && time.Since(recent.at) < time.Second {
		return *recent
	}
	return p.fetchStatus(ctx, session)
}

// fetchStatus asks the server, and remembers what it says of kills. A cache
// that cannot be written does not change this call's answer.
func (p *Pushary) fetchStatus(ctx context.Context, session string) status {
	ctx, cancel := briefly(ctx, statusTimeout)
	defer cancel()
	query := url.Values{}
	if session != "" {
		query.Set("session", session)
	}
	remembered := p.Cache.Killed(session)
	reply, err := p.mode(ctx, query)
	if refusal(err).Revoked {
		remembered = p.forget() != nil && remembered
	}
	if err != nil {
		return status{session: session, at: time.Now(), killed: remembered, Standing: Standing{Away: p.Cache.Away()}, err: err}
	}
	_ = errors.Join(p.Cache.SetWatchable(reply.Watch), p.Cache.SetAway(reply.Away), p.Cache.SetRevoked(false))
	switch {
	case *reply.Kill:
		_ = p.Cache.SetKilled(session, true)
		// The reply does not give the kill's scope, so ask again without the session.
		if all, err := p.mode(ctx, nil); err == nil {
			_ = p.Cache.SetKilled(policycache.Everything, *all.Kill)
		}
	case remembered: // a kill that arrived during the request is newer than the reply
		_ = p.Cache.SetKilled(policycache.Everything, false)
		_ = p.Cache.SetKilled(session, false)
	}
	return status{
		Standing: reply.Standing, session: session, at: time.Now(), killed: *reply.Kill, override: reply.Override.Mode,
		watchable: reply.Watch, paired: reply.Paired, silent: reply.Silent, local: reply.Local, protocol: reply.Protocol, policyVersion: reply.PolicyVersion,
		teamTag: reply.TeamPolicy,
	}
}

// forget is for a key that a person has revoked. Nobody could lift its kill any more, and there is nothing left to watch.
func (p *Pushary) forget() error {
	return errors.Join(p.Cache.ReplaceKills(), p.Cache.SetWatchable(false), p.Cache.SetAway(false), p.Cache.SetRevoked(true))
}

func (p *Pushary) mode(ctx context.Context, query url.Values) (modeReply, error) {
	target := url.URL{Path: "/api/mcp/mode", RawQuery: query.Encode()}
	data, err := p.server.fetch(ctx, request{method: http.MethodGet, path: target.String()})
	if err != nil {
		return modeReply{}, err
	}
	var reply modeReply
	if json.Unmarshal(data, &reply) != nil || reply.Kill == nil {
		return modeReply{}, fmt.Errorf("%s did not say whether the kill switch is on", p.server.host)
	}
	return reply, nil
}

// The lengths of a watcher's long poll.
const (
	shortPoll = 2 * time.Second  // so that a connection which has gone silent is noticed in seconds
	longPoll  = 25 * time.Second // a server without Gate's additions takes this long whatever is asked
)

// Watch keeps the cache's kill state, and the team's policy, in step with the server's by long polls,
// which say nothing about calls. Each names the version that is now on disk,
// which tells the server that this machine has the kill.
//
// It rides out failures, and returns when ctx ends or the server says that it
// cannot be watched or that the key is revoked.
func (p *Pushary) Watch(ctx context.Context) error {
	const shortest, longest = 100 * time.Millisecond, 15 * time.Second
	version, length := "", shortPoll
	for rest := shortest; ctx.Err() == nil; pause(ctx, rest) {
		reply, err := p.watchOnce(ctx, version, length)
		switch refused := refusal(err); {
		case refused.Revoked:
			return p.forget()
		case refused.Code/100 == 4: // a refused key stays refused
			version, rest = "", max(longest, refused.RetryAfter)
		case err != nil: // a restarted server is back in moments
			version, length, rest = "", shortPoll, min(2*rest, time.Second)
		case !reply.Watch:
			return p.Cache.SetWatchable(false)
		default:
			if err := p.remember(reply); err != nil {
				return err
			}
			if version, length, rest = reply.Version, longPoll, shortest; reply.Protocol >= wire.Protocol {
				length = shortPoll
			}
			if p.followTeam(ctx, reply.TeamPolicy) != nil { // the last one stays, and the next reply leads here again
				rest = time.Second
			}
		}
		if p.Heard != nil {
			p.Heard()
		}
	}
	return nil
}

func (p *Pushary) watchOnce(ctx context.Context, version string, length time.Duration) (modeReply, error) {
	limit := length + min(length, 10*time.Second)
	if version == "" { // it may need a new connection, over a slow network
		limit = 2 * statusTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	query := url.Values{"watch": {version}, "wait": {strconv.FormatInt(length.Milliseconds(), 10)}}
	if p.Team != nil {
		query.Set(wire.TeamPolicyTag, p.Team.Tag())
	}
	reply, err := p.mode(ctx, query)
	if err != nil {
		// Over HTTP/2 a request that is given up leaves its silent connection in the pool.
		p.server.client.CloseIdleConnections()
	}
	return reply, err
}

func (p *Pushary) remember(reply modeReply) error {
	if *reply.Kill {
		reply.Sessions = append(reply.Sessions, policycache.Everything)
	}
	return errors.Join(p.Cache.ReplaceKills(reply.Sessions...), p.Cache.SetWatchable(true))
}
