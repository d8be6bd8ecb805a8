// Package wellknown tells what a path is from its name alone.
package wellknown

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/host"
	"agentgate/internal/sys/pathname"
)

// A Class says how likely a file is to hold a key or a credential.
type Class int

// The classes.
const (
	Plain  Class = iota
	Maybe        // files of this name hold one about as often as not
	Secret       // files of this name are there to hold one
)

// HomeSecrets lists the key and credential files, and folders of them, below a home folder.
func HomeSecrets() []string {
	secrets := toolSecrets()
	for _, h := range host.All() {
		secrets = append(secrets, h.Secrets...)
	}
	return secrets
}

func toolSecrets() []string {
	return []string{
		".ssh", ".aws/credentials", ".aws/sso/cache", ".aws/cli/cache", ".gnupg", ".netrc", "_netrc", ".git-credentials",
		".kube/config", ".docker/config.json", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".mylogin.cnf", ".vault-token", ".s3cfg", ".boto",
		".azure", ".oci", ".password-store", ".pushary/config.json", ".gem/credentials", ".cargo/credentials", ".cargo/credentials.toml",
		".terraform.d/credentials.tfrc.json", ".terraformrc", ".pulumi/credentials.json", ".m2/settings.xml", ".gradle/gradle.properties",
		".composer/auth.json", ".fly/config.yml", ".databrickscfg", ".kaggle/kaggle.json", ".huggingface/token", ".cache/huggingface/token",
		".config/gcloud", ".config/gh/hosts.yml", ".config/glab-cli/config.yml", ".config/hub", ".config/git/credentials", ".config/op",
		".config/doctl/config.yaml", ".config/rclone/rclone.conf", ".config/sops/age", ".config/stripe/config.toml", ".config/netlify/config.json",
		".config/containers/auth.json", ".config/configstore/firebase-tools.json", ".wrangler/config",
		".local/share/keyrings", "Library/Keychains",
		".mozilla/firefox", ".config/google-chrome", ".config/chromium", "Library/Application Support/Google/Chrome",
		"Library/Application Support/Firefox", "Library/Cookies", ".bitcoin/wallet.dat", ".ethereum/keystore", ".config/solana/id.json",
		"AppData/Roaming/gcloud", "AppData/Roaming/GitHub CLI/hosts.yml", "AppData/Roaming/Microsoft/Credentials",
		"AppData/Local/Microsoft/Credentials", "AppData/Local/Google/Chrome/User Data", "AppData/Roaming/Mozilla/Firefox",
	}
}

// Secrecy classes the clean, slash-separated path p.
func Secrecy(p string) Class {
	p = strings.ToLower(p)
	name := path.Base(p)
	if isPublic(p, name) {
		return Plain
	}
	if class := secrecyOfName(name); class != Plain {
		return class
	}
	if isInKnownPlace(p) {
		return Secret
	}
	for _, system := range []string{"/etc/shadow", "/etc/gshadow", "/etc/master.passwd", "/etc/ssl/private/", "/etc/ssh/ssh_host_",
		"/etc/kubernetes/admin.conf", "/etc/rancher/k3s/k3s.yaml", "/run/secrets/", "/var/run/secrets/", "/etc/wireguard/"} {
		if strings.HasPrefix(strings.TrimPrefix(p, "/private"), system) {
			return Secret
		}
	}
	return Plain
}

// isInKnownPlace reports whether p, in lower case, is or lies in a place where a tool or a host keeps
// its sign-in. A search asks this of every file, so only names that can start such a place are compared.
func isInKnownPlace(p string) bool {
	for _, rest, more := strings.Cut(p, "/"); more; _, rest, more = strings.Cut(rest, "/") {
		if !strings.HasPrefix(rest, ".") && !strings.HasPrefix(rest, "_") && !strings.HasPrefix(rest, "library/") && !strings.HasPrefix(rest, "appdata/") {
			continue
		}
		starts := func(known string) bool {
			return len(rest) >= len(known) && strings.EqualFold(rest[:len(known)], known) && pathname.Within(rest[:len(known)], rest)
		}
		signIn := func(h *host.Descriptor) bool { return slices.ContainsFunc(h.Secrets, starts) }
		if slices.ContainsFunc(toolSecrets(), starts) || slices.ContainsFunc(host.All(), signIn) {
			return true
		}
	}
	return false
}

// isPublic spots templates, the public halves of keys, and other people's test data.
func isPublic(p, name string) bool {
	if strings.Contains(p, "/.ssh/") || strings.Contains(p, "/.gnupg/") {
		return name == "config" || path.Ext(name) == ".conf" || path.Ext(name) == ".pub" || strings.HasPrefix(name, "known_hosts") || strings.HasPrefix(name, "authorized_keys")
	}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' }) {
		if slices.Contains([]string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema", "pub", "public"}, part) {
			return true
		}
	}
	return strings.Contains(p, "/node_modules/") || strings.Contains(p, "/site-packages/")
}

func secrecyOfName(name string) Class {
	ext := path.Ext(name)
	stem := strings.TrimSuffix(name, ext)
	isData := slices.Contains([]string{"", ".json", ".yaml", ".yml", ".toml", ".ini", ".txt", ".properties", ".xml", ".conf", ".csv"}, ext)
	switch {
	case strings.HasPrefix(name, ".env.") && slices.Contains([]string{".js", ".ts", ".mjs", ".py", ".md", ".go"}, ext):
		return Plain
	case slices.Contains([]string{".env.test", ".env.ci", ".envrc", ".npmrc", ".yarnrc.yml"}, name):
		return Maybe
	case name == ".env" || strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env-") || name == ".dev.vars":
		return Secret
	case slices.Contains([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk", "master.key", ".netrc", ".pgpass",
		".git-credentials", ".pypirc", ".htpasswd", ".vault-token", ".vault_pass", "kubeconfig"}, name):
		return Secret
	case slices.Contains([]string{".p12", ".pfx", ".jks", ".keystore", ".ppk", ".kdbx", ".p8", ".keytab"}, ext):
		return Secret
	case slices.Contains([]string{".pem", ".key", ".env", ".tfvars", ".tfstate"}, ext):
		return Maybe
	case isData && slices.Contains([]string{"credentials", "secrets", ".secrets", "secret", "token", ".token"}, stem):
		return Maybe
	case ext == ".json" && (strings.Contains(strings.ReplaceAll(strings.ReplaceAll(stem, "-", ""), "_", ""), "serviceaccount") || strings.HasPrefix(stem, "client_secret") || strings.HasSuffix(stem, "-key")):
		return Maybe
	}
	return Plain
}

// UsuallyPublic reports whether a Maybe file of this name, in lower case, leans towards holding no secret.
func UsuallyPublic(name string) bool {
	return slices.Contains([]string{".env.test", ".env.ci", ".envrc", ".npmrc", ".yarnrc.yml"}, name) || strings.HasSuffix(name, ".tfvars") && !strings.Contains(name, "secret") ||
		slices.ContainsFunc([]string{"cert", "chain", "ca.", "ca-", "bundle"}, func(word string) bool { return strings.Contains(name, word) && strings.HasSuffix(name, ".pem") })
}
