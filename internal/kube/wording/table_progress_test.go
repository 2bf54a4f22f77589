package wording

import "maps"

func init() { maps.Copy(samples, samplesOfProgress) }

var samplesOfProgress = map[*Wording][]sample{
	WillRetry:         {{kubernetes, `error when evicting pods/"web-0" -n "shop" (will retry after 5s)`}},
	Worked:            {{kubernetes, `successfully acquired lease kube-system/kube-scheduler`}},
	NotYetReady:       {{kubernetes, `container runtime network not ready`}},
	KubectlUnanswered: {{kubernetes, `The connection to the server localhost:8080 was refused - did you specify the right host or port?`}},

	FluxGaveUp:  {{helmCtrl, `exceeded maximum retries: cannot remediate failed release`}},
	FluxInSync:  {{helmCtrl, `release in-sync with desired state`}},
	FluxFetched: {{kustomize, `Reconciliation finished in 1.2s, next run in 10m0s`}},
}
