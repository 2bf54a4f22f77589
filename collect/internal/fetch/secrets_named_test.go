package fetch

import (
	"fmt"
	"testing"
)

func TestSecretNamesPastTheLimitWaitForTheNextCall(t *testing.T) {
	const surplus = 3
	var names SecretNames
	for i := range maxSecretGets + surplus {
		names.Add("shop", map[string]any{"spec": map[string]any{"secretName": fmt.Sprintf("login-%d", i)}})
	}
	for _, want := range []int{maxSecretGets, surplus, 0} {
		if got := len(names.Take()); got != want {
			t.Errorf("took %d names, want %d", got, want)
		}
	}
}
