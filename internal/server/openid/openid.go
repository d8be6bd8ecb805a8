// Package openid signs people in through an OpenID Connect provider, by the
// authorization code flow with PKCE, a state and a nonce.
package openid

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"agentgate/internal/server/store"
)

const requestTimeout = 10 * time.Second

// Config names a provider, and says how its claims become roles.
type Config struct {
	Issuer, ClientID, ClientSecret string
	Scopes                         []string // beyond openid, profile and email
	RoleClaim                      string
	Admins, Approvers, Members     []string // the claim's values that give each role, or Anyone
}

// A Provider is found when it is first needed, so that a server starts, and links work, while it is down.
type Provider struct {
	config   Config
	callback string
	found    atomic.Pointer[oidc.Provider]
}

// New returns a provider that sends browsers back to callback.
func New(config Config, callback string) *Provider {
	return &Provider{config: config, callback: callback}
}

// An Attempt holds the secrets of one sign-in, which the browser keeps while it is at the provider.
type Attempt struct{ State, Nonce, Verifier string }

// NewAttempt returns fresh secrets.
func NewAttempt() Attempt { return Attempt{rand.Text(), rand.Text(), oauth2.GenerateVerifier()} }

func bounded(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: requestTimeout})
}

func (p *Provider) discover(ctx context.Context) (provider *oidc.Provider, client *oauth2.Config, err error) {
	if provider = p.found.Load(); provider == nil {
		if provider, err = oidc.NewProvider(ctx, p.config.Issuer); err != nil {
			return nil, nil, fmt.Errorf("--oidc-issuer %s: %w", p.config.Issuer, err)
		}
		p.found.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: p.config.ClientID, ClientSecret: p.config.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: p.callback,
		Scopes: slices.Concat([]string{oidc.ScopeOpenID, "profile", "email"}, p.config.Scopes),
	}, nil
}

// Address returns where to send the browser.
func (p *Provider) Address(ctx context.Context, a Attempt) (string, error) {
	_, client, err := p.discover(bounded(ctx))
	if err != nil {
		return "", err
	}
	return client.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), nil
}

// Identify exchanges the code that a browser came back with for who is signing in.
func (p *Provider) Identify(ctx context.Context, a Attempt, code string) (who store.Identity, err error) {
	ctx = bounded(ctx)
	provider, client, err := p.discover(ctx)
	if err != nil {
		return who, err
	}
	token, err := client.Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return who, err
	}
	raw, _ := token.Extra("id_token").(string)
	id, err := provider.VerifierContext(ctx, &oidc.Config{ClientID: p.config.ClientID}).Verify(ctx, raw)
	switch {
	case err != nil:
		return who, err
	case id.Nonce != a.Nonce:
		return who, errors.New("the ID token is for another sign-in")
	case id.Subject == "":
		return who, errors.New("the ID token names nobody")
	}
	var said claims
	if err := id.Claims(&said); err != nil {
		return who, err
	}
	// A provider may keep all but the subject out of the ID token.
	incomplete := said.find(p.config.RoleClaim) == nil || said.name() == ""
	if incomplete && provider.UserInfoEndpoint() != "" {
		if err := said.complete(ctx, provider, token, id.Subject); err != nil {
			return who, err
		}
	}
	return store.Identity{Issuer: id.Issuer, Subject: id.Subject, Name: said.name(), Role: p.config.role(said)}, nil
}
