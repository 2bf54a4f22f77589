package paste

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// cluster is the kubeconfig and context that a command used. The zero value stands for whichever was current when the
// text began.
type cluster struct{ kubeconfig, context string }

func (c cluster) String() string { return strings.TrimSpace(c.kubeconfig + " " + c.context) }

// clusterLines are the commands that talked to one cluster, with their output.
type clusterLines struct {
	cluster cluster
	lines   []Line
}

const (
	promptPattern = `^(?:\S*(?: \S+){0,3}?[$#%>❯] +|\++ +)?`
	valuePattern  = `["']?([^\s"'` + "`" + `;|]+)`
)

var (
	// promptedCommand is stricter than typedCommand. A command that is only mentioned in a table's message must not
	// assign the rest of that table to another cluster.
	promptedCommand = lazy.Regexp(promptPattern + `(?:\w+=\S* |sudo |env |timeout \S+ )*(?:\S*/)?(?:kubectl|k|oc|flux|helm) ` +
		`(?:-|(?:get|describe|events|logs|wait|rollout|reconcile|resume|bootstrap|install|upgrade|history|list|ls|status)\b)`)
	contextFlag      = lazy.Regexp(` --(?:kube-)?context[= ]+` + valuePattern)
	kubeconfigFlag   = lazy.Regexp(`(?: --kubeconfig[= ]+|\bKUBECONFIG=)` + valuePattern)
	contextSwitch    = lazy.Regexp(`(?:\bconfig use-context |` + promptPattern + `kubectx |^Switched to context )` + valuePattern)
	kubeconfigSwitch = lazy.Regexp(promptPattern + `(?:(export )?KUBECONFIG=` + valuePattern + `["']?|unset KUBECONFIG)$`)
)

func mayChooseCluster(line Line) bool {
	return slices.ContainsFunc([]string{"-context", "--kubeconfig", "KUBECONFIG", "kubectx ", "Switched to context "},
		func(word string) bool { return strings.Contains(line.Text, word) })
}

// shell follows which cluster a session's commands talk to.
type shell struct {
	// standing is the cluster of a command with no --context or --kubeconfig. current is the cluster of the last
	// command.
	standing, current cluster
	// assigned is a KUBECONFIG that set -x printed on a line of its own, ahead of its command.
	assigned string
}

func (s *shell) read(line Line) {
	text, chooses := strings.TrimSpace(line.Text), mayChooseCluster(line)
	if chooses {
		if m := submatchIfAny(contextSwitch, text, "use-context ", "kubectx ", "Switched "); m != nil {
			s.standing.context = m[1]
			s.current = s.standing
			return
		}
		if m := submatchIfAny(kubeconfigSwitch, text, "KUBECONFIG"); m != nil {
			if s.assigned = m[2]; m[1] != "" || m[2] == "" {
				s.standing = cluster{kubeconfig: m[2]}
				s.current = s.standing
			}
			return
		}
	}
	if submatchIfAny(promptedCommand, text, "kubectl ", "k ", "oc ", "flux ", "helm ") == nil && (!chooses || !typedCommand.MatchString(text)) {
		if strings.HasPrefix(text, "+") {
			s.assigned = ""
		}
		return
	}
	s.current = s.standing
	if m := kubeconfigFlag.FindStringSubmatch(text); m != nil {
		s.assigned = m[1]
	}
	if s.assigned != "" && s.assigned != s.standing.kubeconfig {
		s.current = cluster{kubeconfig: s.assigned}
	}
	if m := contextFlag.FindStringSubmatch(text); m != nil {
		s.current.context = m[1]
	}
	s.assigned = ""
}

// splitByCluster gives each line to the cluster of the command above it.
func splitByCluster(lines []Line) []clusterLines {
	if !slices.ContainsFunc(lines, mayChooseCluster) {
		return []clusterLines{{lines: lines}}
	}
	var parts []clusterLines
	var session shell
	places := map[cluster]int{}
	for _, line := range lines {
		session.read(line)
		place, known := places[session.current]
		if !known {
			place, parts = len(parts), append(parts, clusterLines{cluster: session.current})
			places[session.current] = place
		}
		parts[place].lines = append(parts[place].lines, line)
	}
	return parts
}
