package policycache_test

import (
	"fmt"
	"os"

	"agentgate/policycache"
)

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	cache := &policycache.Cache{Dir: dir} // or policycache.Open(policycache.ID(server, key))

	_ = cache.SavePolicy([]byte(`{"policies":[]}`))
	policy, fresh, _ := cache.Policy()
	fmt.Println(string(policy), fresh)

	_ = cache.SetKilled("run-1", true)
	fmt.Println(cache.Killed("run-1"), cache.Killed("run-2"))
	// Output:
	// {"policies":[]} true
	// true false
}
