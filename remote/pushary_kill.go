package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"agentgate/policycache"
)

const statusTimeout = 3 * time.Second

// A status is the live state of one agent run.
type status struct {
	session   string
	at        time.Time
	killed    bool
	override  string
	watchable bool
	paired    *bool
	err       error
}

type modeReply struct {
	Kill     *bool
	Override struct{ Mode string }
	// The rest is gate-server's.
	Watch    bool
	Version  string
	Sessions []string
	Paired   *bool
}

// Killed reports whether the run is stopped. It asks the server only if fresh
// is set or a kill is remembered, and a remembered kill stands until the
// server says that it is lifted.
func (p *Pushary) Killed(ctx context.Context, session string, fresh bool) (bool, error) {
	if !fresh && !p.Cache.Killed(session) {
		return false, nil
	}
	live := p.fetchStatus(ctx, session)
	if fresh {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.recent = &live
	}
	return live.killed, live.err
}

// takeStatus lets Ask use, once, what Killed fetched a moment before for the same call.
func (p *Pushary) takeStatus(ctx context.Context, session string) status {
	p.mu.Lock()
	recent := p.recent
	p.recent = nil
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
	if err != nil {
		return status{session: session, at: time.Now(), killed: remembered, err: err}
	}
	_ = p.Cache.SetWatchable(reply.Watch)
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
	return status{session: session, at: time.Now(), killed: *reply.Kill, override: reply.Override.Mode, watchable: reply.Watch, paired: reply.Paired}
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

// Watch keeps the cache's kill state in step with the server's by long polls,
// which say nothing about calls. It rides out failures, and returns when ctx
// ends or the server says that it cannot be watched.
func (p *Pushary) Watch(ctx context.Context) error {
	const shortest, longest = 100 * time.Millisecond, 15 * time.Second
	version, rest := "", shortest
	for ; ctx.Err() == nil; pause(ctx, rest) {
		poll, cancel := context.WithTimeout(ctx, 35*time.Second)
		reply, err := p.mode(poll, url.Values{"watch": {version}})
		cancel()
		if err != nil {
			// A restarted server is back in moments; a refused key stays refused.
			version, rest = "", min(2*rest, time.Second)
			if refusal, ok := errors.AsType[*StatusError](err); ok && refusal.Code < 500 {
				rest = longest
			}
			continue
		}
		if !reply.Watch {
			return p.Cache.SetWatchable(false)
		}
		if *reply.Kill {
			reply.Sessions = append(reply.Sessions, policycache.Everything)
		}
		if err := p.Cache.ReplaceKills(reply.Sessions...); err != nil {
			return err
		}
		version, rest = reply.Version, shortest
	}
	return nil
}
