package analyze

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "webhook-unavailable", Family: "API",
		Meaning: "The API server could not call an admission or conversion webhook.",
		Next:    "make the release depend on the webhook's, or remove the webhook's configuration if its server is gone",
	},
	rank: rankStart + 80,
	find: func(s *scene) *diagnosis {
		for _, r := range s.refusals() {
			name, service, ok := message.Webhook(r.text)
			if !ok {
				continue
			}
			d := r.diagnosis("The API server could not call the webhook " + name + s.webhookTrouble(Ref(service), r.text) + ".")
			d.owed = &debt{webhookError: r.text}
			if strings.Contains(r.text, "x509: ") {
				d.next = "check the webhook's serving certificate against the caBundle in its configuration"
			}
			return d
		}
		return nil
	},
})

func (s *scene) webhookTrouble(service Ref, text string) string {
	switch {
	case strings.Contains(text, "x509: "):
		return ": its certificate is not trusted"
	case service.Name == "":
		return ""
	case strings.Contains(text, `service "`+service.Name+`" not found`):
		return ": its Service " + service.String() + " does not exist"
	case strings.Contains(text, "no endpoints available"), s.untilNow && s.lacksEndpoints(service):
		return ": its Service " + service.String() + " has no ready pod"
	}
	return " at Service " + service.String()
}

func (q *inquiry) lacksEndpoints(service Ref) bool {
	slicesOf := filter(q.EndpointSlices, func(slice *bundle.EndpointSlice) bool {
		return slice.Namespace == service.Namespace && slice.Labels["kubernetes.io/service-name"] == service.Name
	})
	return len(slicesOf) > 0 && !slices.ContainsFunc(slicesOf, func(slice *bundle.EndpointSlice) bool {
		for _, endpoint := range slice.Endpoints {
			if endpoint.Conditions.Ready == nil || *endpoint.Conditions.Ready {
				return true
			}
		}
		return false
	})
}
