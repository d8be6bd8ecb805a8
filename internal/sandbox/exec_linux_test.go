package sandbox

import (
	"syscall"
	"testing"
)

func TestRefusesAKernelThatCannotConfine(t *testing.T) {
	if supported(0, syscall.ENOSYS) == nil || supported(2, nil) == nil || supported(3, nil) != nil {
		t.Error("the floor is not Landlock ABI 3")
	}
}
