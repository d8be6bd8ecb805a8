package openid

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"agentgate/internal/server/store"
)

// Anyone is the value that gives a role to all whom the provider signs in.
const Anyone = "*"

// claims are what a provider says of a person.
type claims map[string]any

// complete adds what the provider's user info says and the ID token does not.
func (c claims) complete(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, subject string) error {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return err
	}
	if info.Subject != subject {
		return errors.New("the provider's user info is of someone else than its ID token")
	}
	var more claims
	err = info.Claims(&more)
	for name, value := range more {
		if c[name] == nil {
			c[name] = value
		}
	}
	return err
}

// find takes a claim's own name, which may be a URL, or else a path such as realm_access.roles.
func (c claims) find(name string) any {
	if value, ok := c[name]; ok {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	if inner, ok := c[first].(map[string]any); ok {
		return claims(inner).find(rest)
	}
	return nil
}

// name is only for showing. A person is known by issuer and subject.
func (c claims) name() string {
	for _, claim := range []string{"name", "preferred_username", "email"} {
		if text, _ := c[claim].(string); strings.TrimSpace(text) != "" {
			return text
		}
	}
	return ""
}

// role returns the highest role that the claims give. With none, a public provider would let the whole world in.
func (config Config) role(c claims) store.Role {
	claim := c.find(config.RoleClaim)
	values, isList := claim.([]any)
	if !isList {
		values = []any{claim}
	}
	held := func(wanted string) bool { return wanted == Anyone || slices.Contains(values, any(wanted)) }
	switch {
	case slices.ContainsFunc(config.Admins, held):
		return store.Admin
	case slices.ContainsFunc(config.Approvers, held):
		return store.Approver
	case slices.ContainsFunc(config.Members, held):
		return store.Member
	}
	return store.NoRole
}
