// Package mcpproxy stands between an MCP client and a server that speaks over
// stdio. Each tool call and its result take the way of a hook's call, as the
// generic dialect spells them. Every other message passes unchanged.
package mcpproxy

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"agentgate/gate"
	"agentgate/internal/host"
	"agentgate/internal/pipeline"
)

// A Proxy is one session between a client and a server.
type Proxy struct {
	Name string        // of the server, until it gives its own
	Dir  string        // where it runs
	Hook pipeline.Hook // its Host and Interruptible are set here

	session        string
	client, server *lineWriter

	mu      sync.Mutex
	agent   string
	hello   string                             // the id of the client's initialize request
	waiting map[string]context.CancelCauseFunc // the calls that are being judged or asked about, by id
	running map[string]gjson.Result            // the calls that the server has, by id
}

// errGivenUp ends the wait of a call that the client has cancelled, and for which it wants no answer.
var errGivenUp = errors.New("the client cancelled the call")

// A lineWriter keeps the messages of several goroutines apart.
type lineWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lineWriter) send(line []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = w.to.Write(line) // a side that has gone ends the session by itself
}

func (p *Proxy) start(client, server io.Writer) {
	p.session, p.client, p.server = strings.ToLower(rand.Text()), &lineWriter{to: client}, &lineWriter{to: server}
	p.waiting, p.running = map[string]context.CancelCauseFunc{}, map[string]gjson.Result{}
}

// fromClient passes the client's messages on until it ends.
func (p *Proxy) fromClient(ctx context.Context, in io.Reader, calls *sync.WaitGroup) {
	for lines := bufio.NewReader(in); ; {
		line, err := readLine(lines, maxMessage)
		if ended := err != nil && !errors.Is(err, errTooLong); ended || ctx.Err() != nil {
			return
		}
		text := strings.TrimPrefix(string(line), "\ufeff")
		if err == nil && strings.TrimSpace(text) == "" {
			continue
		}
		code := invalidRequest
		if err == nil {
			code, err = checkLine(text)
		}
		switch message := gjson.Parse(text); {
		case err != nil && outcomeOf(message) != "": // it is the server that waits, and the id is the server's
			p.server.send(failure(message.Get("id"), internalError, fmt.Errorf("from the client, %w", err)))
		case err != nil:
			p.client.send(failure(message.Get("id"), code, err))
		case isToolCall(message):
			p.call(ctx, message, calls)
		default:
			p.note(message)
			p.server.send(line)
		}
	}
}

// note learns the client's name, and stops asking about a call that the client has given up.
func (p *Proxy) note(message gjson.Result) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch message.Get("method").Str {
	case "initialize":
		p.agent, p.hello = message.Get("params.clientInfo.name").Str, idOf(message.Get("id"))
	case "notifications/cancelled":
		if cancel := p.waiting[idOf(message.Get("params.requestId"))]; cancel != nil {
			cancel(errGivenUp)
		}
	}
}

// call returns once the call has been sent on or refused, or has begun to wait
// for a person. So calls keep their order, and one that waits holds up no other.
func (p *Proxy) call(ctx context.Context, request gjson.Result, calls *sync.WaitGroup) {
	id := idOf(request.Get("id"))
	ctx, cancel := context.WithCancelCause(ctx)
	p.mu.Lock()
	p.waiting[id] = cancel
	p.mu.Unlock()
	settled := make(chan struct{})
	stepAside := sync.OnceFunc(func() { close(settled) })

	calls.Go(func() {
		defer stepAside()
		defer cancel(nil)
		hook := p.Hook
		hook.Interruptible = func(work context.Context) context.Context {
			wait, stop := context.WithCancel(work)
			context.AfterFunc(ctx, stop)
			stepAside()
			return wait
		}
		answer := p.ask(hook, "before", request, gjson.Result{})
		verdict := answer.Get("verdict").Str
		goesOn := ctx.Err() == nil && (verdict == "pass" || verdict == "allow")
		p.mu.Lock()
		if delete(p.waiting, id); goesOn && id != "" {
			p.running[id] = request
		}
		p.mu.Unlock()
		switch {
		case goesOn:
			p.server.send([]byte(strings.TrimSpace(request.Raw) + "\n"))
		case id != "" && !errors.Is(context.Cause(ctx), errGivenUp):
			reason := "Gate: the session ended before this call could be made."
			if verdict == "deny" {
				reason = answer.Get("reason").Str
			}
			p.client.send(refusal(request.Get("id"), reason))
		}
	})
	<-settled
}

// ask takes one event of a call through the hook.
func (p *Proxy) ask(hook pipeline.Hook, event string, request, output gjson.Result) gjson.Result {
	p.mu.Lock()
	payload := map[string]any{
		"version": 1, "event": event, "agent": p.agent, "session": p.session, "id": idOf(request.Get("id")), "cwd": p.Dir, "output": raw(output, "null"),
		"action": map[string]any{
			"kind": gate.UseTool, "server": p.Name, "name": raw(request.Get("params.name"), "null"), "input": raw(request.Get("params.arguments"), "{}"),
		},
	}
	p.mu.Unlock()
	hook.Host = host.MCP.Name
	reply, _ := hook.Run(bytes.NewReader(encode(payload)))
	return gjson.Parse(reply.Stdout)
}

// fromServer passes the server's messages on until it ends.
func (p *Proxy) fromServer(out io.Reader) {
	for lines := bufio.NewReader(out); ; {
		line, err := readLine(lines, maxMessage)
		if err != nil && !errors.Is(err, errTooLong) {
			return
		}
		message := gjson.ParseBytes(line)
		request, isResult := p.answered(message)
		switch {
		case err != nil && message.Get("method").Exists(): // the server may read nothing until its output is taken
			go p.server.send(failure(message.Get("id"), invalidRequest, err))
		case err != nil:
			p.client.send(failure(message.Get("id"), internalError, fmt.Errorf("from the server, %w", err)))
		case isResult && !json.Valid(line):
			p.client.send(failure(request.Get("id"), internalError, errors.New("the server's result is not valid JSON")))
		case isResult && outcomeOf(message) != "":
			p.client.send(p.screened(request, message, line))
		default:
			p.client.send(line)
		}
	}
}

// answered returns the tool call that a message from the server answers, if any.
func (p *Proxy) answered(message gjson.Result) (request gjson.Result, found bool) {
	id := idOf(message.Get("id"))
	if id == "" || message.Get("method").Exists() { // the server's own requests have ids of their own
		return gjson.Result{}, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if id == p.hello {
		p.Name, p.hello = cmp.Or(message.Get("result.serverInfo.name").Str, p.Name), ""
	}
	request, found = p.running[id]
	delete(p.running, id)
	return request, found
}

func (p *Proxy) screened(request, response gjson.Result, line []byte) []byte {
	key := outcomeOf(response)
	outcome := response.Get(key)
	answer := p.ask(p.Hook, "after", request, outcome)
	cleaned, note := answer.Get("output"), answer.Get("context").Str
	if cleaned.Exists() {
		outcome = cleaned
	} else if note == "" {
		return line
	}
	return encode(map[string]any{"jsonrpc": "2.0", "id": raw(response.Get("id"), "null"), key: withNote(outcome, note)})
}
