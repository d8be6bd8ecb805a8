package remote_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"agentgate/gate"
	"agentgate/internal/testserver"
	"agentgate/policycache"
	"agentgate/remote"
)

func ExamplePushary() {
	server := testserver.Start(testserver.Script{Answer: "no", Message: "Open a pull request."})
	defer server.Stop()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)

	phone, err := remote.NewPushary(server.URL, testserver.Key)
	if err != nil {
		log.Print(err)
		return
	}
	phone.Cache = &policycache.Cache{Dir: dir} // the default is in the user's state folder

	answer, err := phone.Ask(context.Background(), gate.Question{Agent: "My agent", Text: "git push --force origin main"})
	fmt.Println(answer.Verdict, answer.Message, err)
	// Output: deny Open a pull request. <nil>
}
