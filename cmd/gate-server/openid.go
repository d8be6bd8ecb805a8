package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"agentgate/internal/server/openid"
	"agentgate/internal/sys/wire"
)

// secretVariable is no flag, since other users can read a command line.
const secretVariable = "GATE_OIDC_CLIENT_SECRET"

func declareOpenID(flags *pflag.FlagSet, c *openid.Config) {
	flags.StringVar(&c.Issuer, "oidc-issuer", "", "let people sign in through the OpenID Connect provider at this `URL`")
	flags.StringVar(&c.ClientID, "oidc-client-id", "", "this server's `ID` at the provider; put its secret in "+secretVariable)
	flags.StringArrayVar(&c.Scopes, "oidc-scope", nil, "ask for this `SCOPE` too, such as groups; repeatable")
	flags.StringVar(&c.RoleClaim, "oidc-role-claim", "groups", "take roles from this `CLAIM`")
	flags.StringArrayVar(&c.Admins, "oidc-admin", []string{"gate-admin"}, "the claim's `VALUE` for an admin; repeatable")
	flags.StringArrayVar(&c.Approvers, "oidc-approver", []string{"gate-approver"}, "the claim's `VALUE` for an approver; repeatable")
	flags.StringArrayVar(&c.Members, "oidc-member", []string{"gate-member"}, "the claim's `VALUE` for a member, or * for anyone; repeatable")
}

func checkOpenID(c openid.Config) error {
	switch {
	case c.Issuer == "" && c.ClientID == "":
		return nil
	case c.Issuer == "" || c.ClientID == "":
		return errors.New("--oidc-issuer and --oidc-client-id go together")
	case slices.Contains(slices.Concat(c.Admins, c.Approvers), openid.Anyone):
		return errors.New("only --oidc-member takes *; name the groups of admins and approvers")
	case slices.Contains(slices.Concat(c.Admins, c.Approvers, c.Members, []string{c.RoleClaim}), ""):
		return errors.New("--oidc-role-claim, --oidc-admin, --oidc-approver and --oidc-member each need a value")
	}
	if _, err := wire.CleanURL(c.Issuer); err != nil {
		return fmt.Errorf("--oidc-issuer: %w", err)
	}
	return nil
}

func withSecret(c openid.Config) openid.Config {
	c.Issuer, c.ClientSecret = strings.TrimSpace(c.Issuer), strings.TrimSpace(os.Getenv(secretVariable))
	return c
}
