package main

import (
	"strings"
	"testing"
)

func TestTokenReadsTheExportUntilItIsRevoked(t *testing.T) {
	p := startServer(t)
	secret := p.command("token", "create", "siem")
	collector := p.client().Machine(secret)
	collector.Must(t, "GET", "/api/v1/audit?after=0", nil)
	collector.Want(t, 401, "GET", "/api/v1/questions", nil)
	if list := p.command("token", "list"); !strings.Contains(list, "siem") || strings.Contains(list, secret) || strings.Contains(list, "never") {
		t.Errorf("the list is %s", list)
	}
	p.command("token", "revoke", "siem")
	collector.Want(t, 401, "GET", "/api/v1/audit", nil)
	if complaint := p.fails("token", "revoke", "siem"); !strings.Contains(complaint, "gate-server token list") {
		t.Errorf("it said %s", complaint)
	}
}
