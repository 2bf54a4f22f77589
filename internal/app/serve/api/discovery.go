package api

import (
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/inquest/inquest/internal/app/serve/view"
)

// discover answers the requests that name no resource. Clients that ask for aggregated discovery accept this older form too.
func (s *server) discover(w http.ResponseWriter, rawPath string, path address) error {
	// kubectl apply first asks for the OpenAPI schema, and shows the reason for a failure there only if it is plain text.
	if strings.HasPrefix(rawPath, "/openapi/") {
		http.Error(w, whatThisIs+": it has no schemas, and nothing in it can be changed", http.StatusForbidden)
		return nil
	}
	answer, err := s.discovery(strings.Trim(rawPath, "/"), path)
	if err == nil {
		writeJSON(w, http.StatusOK, answer)
	}
	return err
}

// discovery returns the document at one of the paths with which kubectl finds the version and the kinds.
func (s *server) discovery(rawPath string, path address) (any, error) {
	switch rawPath {
	case "version":
		major, rest, _ := strings.Cut(strings.TrimPrefix(s.cluster.Version, "v"), ".")
		minor, _, _ := strings.Cut(rest, ".")
		return version.Info{Major: major, Minor: minor, GitVersion: s.cluster.Version}, nil
	case "api":
		return metav1.APIVersions{TypeMeta: typeMeta("APIVersions"), Versions: []string{"v1"}}, nil
	case "apis":
		return metav1.APIGroupList{TypeMeta: typeMeta("APIGroupList"), Groups: s.groups()}, nil
	}
	if path == (address{}) {
		return nil, view.Refusal("%s: /%s was not collected", whatThisIs, rawPath)
	}
	if list := s.resourcesAt(path); len(list.APIResources) > 0 {
		return list, nil
	}
	for _, group := range s.groups() {
		if group.Name == path.group && path.version == "" {
			group.TypeMeta = typeMeta("APIGroup")
			return group, nil
		}
	}
	return nil, errNotServed
}

func typeMeta(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }

// groups returns all but the core group, each with its newest version first.
func (s *server) groups() (groups []metav1.APIGroup) {
	for _, resource := range s.cluster.Resources {
		if resource.Group == "" {
			continue
		}
		i := slices.IndexFunc(groups, func(group metav1.APIGroup) bool { return group.Name == resource.Group })
		if i < 0 {
			i, groups = len(groups), append(groups, metav1.APIGroup{Name: resource.Group})
		}
		group := &groups[i]
		group.Versions = append(group.Versions, metav1.GroupVersionForDiscovery{GroupVersion: resource.APIVersion(), Version: resource.Version})
		slices.SortFunc(group.Versions, func(a, b metav1.GroupVersionForDiscovery) int {
			return version.CompareKubeAwareVersionStrings(b.Version, a.Version)
		})
		group.Versions = slices.Compact(group.Versions)
		group.PreferredVersion = group.Versions[0]
	}
	return groups
}

func (s *server) resourcesAt(path address) metav1.APIResourceList {
	list := metav1.APIResourceList{TypeMeta: typeMeta("APIResourceList"), GroupVersion: schema.GroupVersion{Group: path.group, Version: path.version}.String()}
	for _, resource := range s.cluster.Resources {
		if resource.Group == path.group && resource.Version == path.version {
			list.APIResources = append(list.APIResources, resource.Described())
		}
	}
	slices.SortFunc(list.APIResources, func(a, b metav1.APIResource) int { return strings.Compare(a.Name, b.Name) })
	return list
}
