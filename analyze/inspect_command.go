package analyze

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// inspectCommand returns a kubectl command about a root that can be run against the bundle: the command in the root's
// next step, or else one that shows its culprit. It returns "" if the input is not a bundle, or none of the root's
// objects still exists.
func inspectCommand(ix *cluster.Index, n *trace.Node) string {
	if command := commandOfNextStep(ix, n.Finding.NextStep()); command != "" {
		return command
	}
	culprit := n.Finding.Culprit
	if logs := logCommands(ix, culprit.Key, culprit.Container); len(logs) > 0 && slices.Contains(explainedByLog, Cause(n.Finding.Cause.Code)) {
		return logs[0]
	}
	keys := []cluster.Key{culprit.Key}
	for _, step := range slices.Backward(n.Trail()) {
		keys = append(keys, step.Key)
	}
	for _, key := range append(keys, n.Key) {
		if isInBundle(ix, key) {
			return key.Describe()
		}
	}
	return ""
}

func isInBundle(ix *cluster.Index, key cluster.Key) bool {
	o := ix.Living(key)
	return o != nil && o.Origin.AllowListed
}

// endsInCommand matches the resource, the name and the namespace in the command that ends a next step.
var endsInCommand = lazy.Regexp(`kubectl (?:logs|describe (\S+)) (\S+)(?: -n (\S+))?(?: -c (\S+))?(?: --previous)?$`)

// commandOfNextStep returns the kubectl command that ends a next step, or "". It rebuilds the command from the object
// that it names, so that no other text can get into it.
func commandOfNextStep(ix *cluster.Index, next string) string {
	m := endsInCommand.FindStringSubmatch(next)
	if m == nil {
		return ""
	}
	resource, name, namespace, container := m[1], m[2], m[3], m[4]
	if resource == "" {
		if logs := logCommands(ix, cluster.KeyOf(kinds.Pod, namespace, name), container); len(logs) > 0 {
			return logs[0]
		}
		return ""
	}
	objects := ix.Objects()
	first, _ := slices.BinarySearchFunc(objects, cluster.Key{Ref: Ref{Namespace: namespace, Name: name}}, (*cluster.Object).Compare)
	for _, o := range objects[first:] {
		if o.Name != name {
			break
		}
		if o.Describe() == m[0] && isInBundle(ix, o.Key) {
			return o.Describe()
		}
	}
	return ""
}

// explainedByLog are the causes for which the container's log is the best evidence. A container that could not start,
// or was killed, is explained by its pod's events instead.
var explainedByLog = []Cause{CauseCrashLoop, CauseJobFailed, CauseHookFailed, CauseReconcileFailed}

// logCommands returns a kubectl logs command for each container of a pod whose log is in the bundle. An empty container
// name matches any.
func logCommands(ix *cluster.Index, key cluster.Key, container string) (commands []string) {
	i, found := slices.BinarySearchFunc(ix.Pods(), key, func(p *cluster.Pod, key cluster.Key) int { return p.Compare(key) })
	if !found || !isInBundle(ix, key) {
		return nil
	}
	p, ofPod := ix.Pods()[i], words.Command("kubectl logs", key.Ref)
	for _, c := range p.Containers {
		log := ix.Log(c, true)
		if log == nil || container != "" && c.Name != container {
			continue
		}
		command := ofPod + " -c " + words.ShellWord(c.Name)
		switch {
		case log.Previous && c.Restarts() > 0:
			commands = append(commands, command+" --previous")
		case log.Previous:
		case len(p.Containers) == 1:
			commands = append(commands, ofPod)
		default:
			commands = append(commands, command)
		}
	}
	return commands
}
