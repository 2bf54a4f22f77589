package analysis

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Question narrows a verdict to one object, or to namespaces.
type Question struct {
	// Kind is spelled as for kubectl. It and Name are empty for a question about namespaces.
	Kind, Name string
	// Namespaces says where to look for the object. If it is empty, any namespace will do.
	Namespaces []string
}

// ParseQuestion reads the values of --about and -n. about may be empty.
func ParseQuestion(about string, namespaces []string) (Question, error) {
	for _, namespace := range namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return Question{}, fmt.Errorf("%q is not the name of a namespace", namespace)
		}
	}
	kind, name, _ := strings.Cut(about, "/")
	isPair := kind != "" && name != "" && !strings.Contains(name, "/")
	if !isPair && (about != "" || len(namespaces) == 0) {
		return Question{}, fmt.Errorf("--about needs KIND/NAME, such as deploy/web, and not %q; -n gives the namespace", about)
	}
	return Question{Kind: kind, Name: name, Namespaces: namespaces}, nil
}
