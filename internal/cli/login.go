package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/qr"
	"agentgate/internal/sys/wire"
	"agentgate/remote"
)

type loginOptions struct {
	url, key, topic        string
	ntfy, noKeychain, test bool
}

func loginCommands() []command {
	return []command{{
		name:    "login",
		summary: "Connect this machine to your phone",
		details: "Connects to a gate-server or to Pushary. With no key, a gate-server shows a short code, which you confirm on a device that is signed in. " +
			"Otherwise the key is asked for, or read from stdin, and checked with the server. It is kept in the keychain if there is one, else in a private file. A key in config.toml is moved there.\n\n" +
			"With --ntfy, questions go through an ntfy server instead, and a QR code pairs the phone. " +
			"For a server with access control, give --topic and this machine's access token as the key.",
		examples: []string{
			"gate login --url https://gate.example.com",
			"gate login --url https://gate.example.com < key.txt",
			"gate login --ntfy",
			"gate login --ntfy --url https://ntfy.example.com --topic gate --key -",
			"gate login --test",
		},
		setup: func(flags *pflag.FlagSet) action {
			var o loginOptions
			flags.StringVar(&o.url, "url", "", "the server's `ADDRESS`")
			flags.StringVar(&o.key, "key", "", "the `KEY`, or - to read it, which keeps it out of the shell's history")
			flags.BoolVar(&o.ntfy, "ntfy", false, "ask through ntfy (at "+connect.NtfyURL+" without --url)")
			flags.StringVar(&o.topic, "topic", "", "the ntfy topic's `NAME`, in place of a random one; replies use NAME-reply")
			flags.BoolVar(&o.noKeychain, "no-keychain", false, "keep the key in a private file")
			flags.BoolVar(&o.test, "test", false, "send the connected phone a test question")
			return o.run
		},
	}, {
		name:    "logout",
		summary: "Disconnect this machine from your phone",
		details: "Forgets the saved key, with every server's policy and kill state and any team's policy, and ends the watchers. While a server's kill is on, it needs a terminal. " +
			"The key stays valid until it is revoked on the server.",
		examples: []string{"gate logout"},
		setup:    func(*pflag.FlagSet) action { return logOut },
	}}
}

func (o *loginOptions) run(c *console, args []string) error {
	cfg, err := config.Load()
	switch {
	case len(args) > 0:
		return usageError("gate login takes no arguments; give the address with --url")
	case o.topic != "" && !o.ntfy:
		return usageError("--topic goes with --ntfy")
	case o.test && *o != loginOptions{test: true}:
		return usageError("--test takes no other flag; log in first")
	case err != nil:
		return err
	case cfg.Offline:
		return fmt.Errorf("%s sets offline, so Gate contacts nobody; remove that line first", config.Path())
	case o.test:
		return testPhone(c, cfg)
	}
	if err := mayForgetKills(c, "logging in"); err != nil {
		return err
	}
	ctx := context.Background()
	pair := o.pairServer
	if o.ntfy {
		pair = o.pairNtfy
	}
	account, advice, err := pair(ctx, c, cfg)
	if err != nil {
		return err
	}
	saved, err := connect.Save(ctx, account, !o.noKeychain)
	if err != nil {
		return err
	}
	c.printf("%s to %s. The key is in %s.\n", c.paint(green, "Connected"), saved.URL, saved.Source)
	c.printf("%sTry it with: gate login --test\n", advice)
	notePerson(c, "login", saved.URL)
	if found, _ := connect.Find(cfg); found.Source == "GATE_KEY" {
		c.printf("GATE_KEY is set, and wins over this login wherever it is.\n")
	}
	if cfg.Approver.Key == "" {
		return nil
	}
	if err := connect.RemoveConfigKey(cfg); err != nil {
		return err
	}
	c.printf("Removed the plain key from %s.\n", config.Path())
	return nil
}

// pairServer gets an address and a key, and proves them before anything is saved.
func (o *loginOptions) pairServer(ctx context.Context, c *console, cfg config.Config) (_ connect.Account, advice string, err error) {
	address, key := cmp.Or(o.url, cfg.PinnedServer(), os.Getenv("GATE_URL"), cfg.Approver.URL), o.key
	if key == "" && o.url == "" {
		key = strings.TrimSpace(cfg.Approver.Key)
	}
	if key == "" && o.url == "" {
		// With no flags, keep a key that is in the environment or in Pushary's files.
		if found, err := connect.Find(cfg); err == nil && !found.Saved() {
			address, key = found.URL, found.Secret.Key
			c.printf("Using the key in %s.\n", found.Source)
		}
	}
	if address == "" && c.interactive() {
		address = c.prompt("Server's address (for Pushary, " + connect.PusharyURL + "):")
	}
	if address == "" {
		return connect.Account{}, "", usageError("name the server with --url, or use --ntfy; see gate help login")
	}
	if address, err = wire.CleanURL(address); err != nil {
		return connect.Account{}, "", err
	}
	if err := connect.MayLeaveFor(address, false); err != nil {
		return connect.Account{}, "", err
	}
	switch key {
	case "":
		key, err = keyOrCode(ctx, c, address)
	case "-":
		key, err = readLoginKey(c)
	}
	if err != nil {
		return connect.Account{}, "", err
	}
	server, err := remote.NewPushary(address, key)
	if err != nil {
		return connect.Account{}, "", err
	}
	said, err := server.Probe(ctx)
	if err != nil {
		return connect.Account{}, "", fmt.Errorf("%w; nothing was saved", err)
	}
	if said.Killed {
		advice = "The server's kill switch is on, so every tool call is refused until it is lifted there.\n"
	}
	return connect.Account{URL: address, Secret: connect.Secret{Key: key}}, advice, nil
}

func (o *loginOptions) pairNtfy(ctx context.Context, c *console, _ config.Config) (_ connect.Account, advice string, err error) {
	token := o.key
	if token == "-" {
		if token, err = readLoginKey(c); err != nil {
			return connect.Account{}, "", err
		}
	}
	account, ceiling, err := connect.NewNtfy(ctx, o.url, token, o.topic)
	if err != nil {
		return connect.Account{}, "", err
	}
	link := account.URL + "/" + account.Secret.AskTopic
	how := "Only this machine can open that server, so there is no QR code. The topic is"
	if code := qr.Draw(link, c.out); code != "" {
		how = code + "\nOn the phone, scan this, or subscribe in the ntfy app to"
	}
	return account, fmt.Sprintf("\n%s\n  %s\n\n%s\n", how, link, ceiling), nil
}

const errNoKey = usageError("no key was given; paste it, pipe it in, or use --key")

// readLoginKey takes a key from the terminal without showing it, or from stdin.
func readLoginKey(c *console) (string, error) {
	if c.interactive() {
		c.printf("Paste the key (it is not shown): ")
		defer c.printf("\n")
	}
	return readKey(c)
}

const maxKey = 4096

func readKey(c *console) (string, error) {
	if file, ok := c.in.(*os.File); ok && c.interactive() {
		return asKey(term.ReadPassword(int(file.Fd())))
	}
	return asKey(io.ReadAll(io.LimitReader(c.in, maxKey+1)))
}

func asKey(data []byte, err error) (string, error) {
	key := strings.TrimSpace(plaintext.Decode(data))
	switch {
	case err != nil:
		return "", err
	case len(data) > maxKey:
		return "", fmt.Errorf("that is over %d bytes, too long for a key", maxKey)
	case key == "":
		return "", errNoKey
	}
	return key, nil
}

func testPhone(c *console, cfg config.Config) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	account, err := connect.Find(cfg)
	if err != nil {
		return fmt.Errorf("%w; see gate help login", err)
	}
	c.printf("Asking through %s. Answer on the phone.\n", account.URL)
	answer, err := account.Try(ctx, cfg)
	if err == nil {
		c.printf("The phone answered: %s.\n", answer)
	}
	return err
}

// mayForgetKills keeps a stopped agent from getting past its server's kill by leaving that server.
func mayForgetKills(c *console, doing string) error {
	if !connect.ServerKillIsOn() {
		return nil
	}
	return c.needPerson(doing + " while a server's kill switch is on")
}

func logOut(c *console, args []string) error {
	if len(args) > 0 {
		return usageError("gate logout takes no arguments")
	}
	if err := mayForgetKills(c, "logging out"); err != nil {
		return err
	}
	had, err := connect.Logout(context.Background())
	if err != nil {
		return err
	}
	if had {
		c.printf("Logged out.\n")
		notePerson(c, "logout", "")
	} else {
		c.printf("This machine was not logged in.\n")
	}
	cfg, _ := config.Load()
	if account, err := connect.Find(cfg); err == nil {
		c.printf("Gate still uses the key in %s, for %s. Remove it there to disconnect.\n", account.Source, account.URL)
	}
	return nil
}
