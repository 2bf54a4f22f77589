package redact

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestSpecSecretsAreNoNames(t *testing.T) {
	var object map[string]any
	err := json.Unmarshal([]byte(`{"spec": {
		"admin": {"password": "plain-words-here"}, "apiToken": "k7qm2xp9lw4z", "url": "amqp://app:inside-an-url@mq",
		"env": [{"name": "DB_PASSWORD", "value": "in-a-variable"}], "clientSecret": "Mixed-Case-1",
		"secret": "db-credentials-v2", "data": [{"secretKey": "DB_PASSWORD"}, {"secretKey": "adminPassword"}], "auth": "serviceaccount"}}`), &object)
	want := []string{"Mixed-Case-1", "in-a-variable", "inside-an-url", "k7qm2xp9lw4z", "plain-words-here"}
	if got := keyedInSpec(object); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
