package wellknown

import "testing"

func TestEveryKnownPlaceIsSpotted(t *testing.T) {
	for _, place := range HomeSecrets() {
		if Secrecy("/home/dev/"+place) == Plain {
			t.Errorf("%s is taken for a plain file", place)
		}
	}
}
