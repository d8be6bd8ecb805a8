package redact_test

import (
	"fmt"

	"agentgate/redact"
)

func ExampleString() {
	fmt.Println(redact.String(`DB_PASSWORD=hunter2 ./migrate --token "$TOKEN" && rm -rf /srv/old`))
	// Output: DB_PASSWORD=[REDACTED:password] ./migrate --token "$TOKEN" && rm -rf /srv/old
}

func ExampleFind() {
	for _, m := range redact.Find("psql postgres://app:hunter2@db/app") {
		fmt.Println(m.Name, m.Start, m.End, m.Certain)
	}
	// Output: url-password 20 27 false
}

func ExampleVisible() {
	fmt.Println(redact.Visible("echo ok\u202e\x1b[2K"))
	// Output: echo ok<U+202E><U+001B>[2K
}
