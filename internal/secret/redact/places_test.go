package redact

import (
	"strings"
	"testing"
)

func TestAnEnvValueStaysIfItIsOnlyAPlace(t *testing.T) {
	for variable, stays := range map[string]bool{
		"WATCH_NAMESPACE=shop-system": true, "WATCH_NAMESPACES=shop,e2e-x7k2p": true, "DB_HOST=db": true, "REDIS_ADDR=cache.shop:6379": true,
		"BACKEND=http://orders.shop.svc.cluster.local:8080/api/v1": true, "PEER=db-0.db.shop.svc:5432": true, "ORDERS=http://127.0.0.1:5432/": true,

		"GREETING=hunter": false, "ADMIN=admin:1234": false, "PASSWORD=http://orders": false, "DB_URL=postgres://app:hunter@db/app": false,
		"API_URL=http://orders/?code=hunter": false, "HOOK_URL=http://chat/hooks/Zx81kQ0p3": false, "API_URL=https://quiet-owl.tunnel.example.test": false,
		"DB_HOST=9f86d081884c7d659a2feaa0c55ad015": false, "NAMESPACE=not a name": false,
	} {
		name, value, _ := strings.Cut(variable, "=")
		entry := map[string]any{"name": name, "value": value}
		object, r := map[string]any{"spec": map[string]any{"env": []any{entry}}}, New()
		r.LearnObject(object)
		if r.Object(object); (entry["value"] == value) != stays {
			t.Errorf("%s became %s", variable, entry["value"])
		}
	}
}
