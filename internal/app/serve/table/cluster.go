package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file has the cells of nodes, quotas, bindings and the other kinds that describe the cluster itself.

func nodeStatus(node row) string {
	status := "NotReady"
	if node.Holds("Ready") {
		status = "Ready"
	} else if node.Condition("Ready") == nil {
		status = "Unknown"
	}
	if node.IsTrue("spec.unschedulable") {
		status += ",SchedulingDisabled"
	}
	return status
}

func nodeRoles(node row) string {
	var roles []string
	for key, value := range node.Part("metadata.labels") {
		role, isRole := strings.CutPrefix(key, "node-role.kubernetes.io/")
		if key == "kubernetes.io/role" {
			role, isRole = fmt.Sprint(value), true
		}
		if isRole && role != "" {
			roles = append(roles, role)
		}
	}
	slices.Sort(roles)
	return cmp.Or(strings.Join(slices.Compact(roles), ","), none)
}

func nodeAddress(heading, addressType string) column {
	return wide(computed(heading, func(node row) string {
		for _, address := range node.Parts("status.addresses") {
			if address.Text("type") == addressType {
				return address.Text("address")
			}
		}
		return none
	}))
}

// quotaUsage returns the column for a ResourceQuota's "limits.*" resources if ofLimits is set, or else for all its
// others.
func quotaUsage(heading string, ofLimits bool) column {
	return computed(heading, func(quota row) string {
		hard, used := quota.Part("status.hard"), quota.Part("status.used")
		var entries []string
		for _, resource := range slices.Sorted(maps.Keys(hard)) {
			if strings.HasPrefix(resource, "limits.") != ofLimits {
				continue
			}
			inUse, _ := used[resource].(string)
			entries = append(entries, fmt.Sprintf("%s: %s/%v", resource, cmp.Or(inUse, "0"), hard[resource]))
		}
		return strings.Join(entries, ", ")
	})
}

var dataKeys = computed("Data", func(r row) string { return fmt.Sprint(len(r.Part("data")) + len(r.Part("binaryData"))) })

var bindingColumns = []column{
	name, computed("Role", func(r row) string { return r.Text("roleRef.kind") + "/" + r.Text("roleRef.name") }), age,
	subjects("Users", "User"), subjects("Groups", "Group"), subjects("ServiceAccounts", "ServiceAccount"),
}

// subjects is a column that lists a binding's subjects of one kind.
func subjects(heading, kind string) column {
	return wide(computed(heading, func(binding row) string {
		var names []string
		for _, subject := range binding.Parts("subjects") {
			switch {
			case subject.Text("kind") != kind:
			case kind == "ServiceAccount":
				names = append(names, subject.Text("namespace")+"/"+subject.Text("name"))
			default:
				names = append(names, subject.Text("name"))
			}
		}
		return strings.Join(names, ", ")
	}))
}

func backingService(api row) string {
	if !api.Has("spec.service") {
		return "Local"
	}
	return api.Text("spec.service.namespace") + "/" + api.Text("spec.service.name")
}

func availability(api row) string {
	condition := api.Condition("Available")
	if reason := condition.Text("reason"); reason != "" && !api.Holds("Available") {
		return fmt.Sprintf("%s (%s)", condition.Text("status"), reason)
	}
	return cmp.Or(condition.Text("status"), "Unknown")
}
