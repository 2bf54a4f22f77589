package paste

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

// field is one "Key: value" of kubectl describe, with those indented under it.
type field struct {
	key, value string
	indent     int
	children   []*field
}

var (
	descriptionStart = lazy.Regexp(`^(Name:\s+\S+|(Status|Conditions|Spec|Containers|Init Containers):|(Last )?State:\s+(Waiting|Terminated|Running)|Last Transition Time:\s+\S+|Message:\s+\S.*)$`)
	fieldLine        = lazy.Regexp(`^([\w./-]+(?: [\w()/-]+){0,6}):(?:\s+(.*))?$`)
)

func (f *field) child(key string) *field {
	for _, child := range f.children {
		if child.key == key {
			return child
		}
	}
	return &field{}
}

func (f *field) get(key string) string {
	if value := f.child(key).value; value != "<none>" {
		return value
	}
	return ""
}

func (f *field) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return f.child(key).key != "" })
}

// lines returns what is indented under a field, such as a command.
func (f *field) lines() (lines []string) {
	for _, child := range f.children {
		lines = append(append(lines, strings.TrimSpace(child.key+" "+child.value)), child.lines()...)
	}
	return lines
}

// pairs reads a list such as Labels, whose first entry shares the key's line.
func (f *field) pairs(separator string) map[string]string {
	pairs := map[string]string{}
	for _, entry := range append([]*field{{value: f.value}}, f.children...) {
		if entry.key != "" {
			pairs[entry.key] = entry.value
		} else if key, value, ok := strings.Cut(entry.value, separator); ok {
			pairs[key] = strings.TrimSpace(value)
		}
	}
	return pairs
}

// readDescription takes a description, or a fragment of one, up to its events.
func (r *reader) readDescription(text string) int {
	if !descriptionStart.MatchString(text) {
		return 0
	}
	r.closeTable()
	r.clocks.startBlock()
	root, taken := r.parseFields()
	ref := bundle.Ref{Kind: r.describedKind(root), Namespace: cmp.Or(root.get("Namespace"), r.command.target.Namespace), Name: root.get("Name")}
	if ref.Name != "" {
		r.subject = ref
	}
	switch {
	case ref.Kind == "Pod":
		r.describePod(root, ref)
	case ref.Name == "":
		status := root
		if root.has("Last Transition Time", "Message") {
			status = &field{children: []*field{{key: "Conditions", children: root.children}}}
		} else if len(root.child("Status").children) > 0 {
			status = root.child("Status")
		}
		document, _ := json.Marshal(status.tree())
		r.addStatus(document, bundle.Ref{})
	case isFluxKind(ref.Kind), ref.Kind == "Application", root.has("API Version"):
		r.describeCustomResource(root, ref)
	default:
		r.describeBuiltIn(root, ref)
	}
	return taken
}

func (r *reader) parseFields() (root *field, taken int) {
	margin := indentOf(r.lines[r.at].Text)
	root = &field{indent: -1}
	stack := []*field{root}
	for i := r.at; i < len(r.lines); i++ {
		text, indent := strings.TrimSpace(r.lines[i].Text), indentOf(r.lines[i].Text)
		if text == "" || elision.MatchString(text) {
			continue
		}
		m, last := fieldLine.FindStringSubmatch(text), stack[len(stack)-1]
		if isFence(text) || eventRow(text) != nil || m != nil && indent <= margin && (m[1] == "Events" || m[1] == "Name" && i > r.at) {
			break
		}
		// The later lines of a message are printed as they are, so only a sibling's margin ends it.
		if last.key == "Message" && (m == nil || indent != last.indent && !slices.ContainsFunc(stack, func(f *field) bool { return f.indent == indent && text[0] < 'a' })) {
			if !r.messageGoesOn(i, last.indent) && indent <= last.indent {
				break
			}
			last.value += "\n" + text
			taken = i - r.at + 1
			continue
		}
		// So are those of an Application's Helm values, among which a key that begins with a capital is rare.
		isField := m != nil && text[0] <= 'Z' && slices.ContainsFunc(stack, func(f *field) bool { return f.indent == indent })
		if last.key == "Values" && last.value != "" && !isField {
			last.value += "\n" + r.lines[i].Text
			continue
		}
		if indent <= margin && (m == nil || text[0] > 'Z') {
			break
		}
		entry := &field{value: text, indent: indent}
		if m != nil {
			entry.key, entry.value = m[1], m[2]
		}
		for stack[len(stack)-1].indent >= indent {
			stack = stack[:len(stack)-1]
		}
		parent := stack[len(stack)-1]
		parent.children, stack, taken = append(parent.children, entry), append(stack, entry), i-r.at+1
	}
	return root, taken
}

// messageGoesOn reports whether a condition's next field is still to come.
func (r *reader) messageGoesOn(from, indent int) bool {
	for _, line := range r.lines[from:min(from+40, len(r.lines))] {
		text := strings.TrimSpace(line.Text)
		if isFence(text) {
			break
		}
		if indentOf(line.Text) == indent && (strings.HasPrefix(text, "Reason:") || strings.HasPrefix(text, "Observed Generation:")) {
			return true
		}
	}
	return false
}

func (r *reader) describedKind(root *field) string {
	switch {
	case root.has("Kind"):
		return root.get("Kind")
	case root.has("Containers", "Init Containers", "Node", "State", "Last State"):
		return "Pod"
	case root.has("StorageClass") && !root.has("Claim"):
		return "PersistentVolumeClaim"
	case root.has("Roles", "Allocatable"):
		return "Node"
	case root.has("StrategyType"):
		return "Deployment"
	case root.has("Desired Number of Nodes Scheduled"):
		return "DaemonSet"
	case root.has("Update Strategy"):
		return "StatefulSet"
	case root.has("Schedule"):
		return "CronJob"
	case root.has("Parallelism"):
		return "Job"
	case root.has("Pods Status"):
		return "ReplicaSet"
	case root.child("Spec").has("Chart", "Chart Ref"), root.child("Status").has("Helm Chart"):
		return "HelmRelease"
	case root.child("Status").has("Operation State", "Reconciled At"):
		return "Application"
	case root.has("Name"):
		return r.command.target.Kind
	}
	return ""
}

func (r *reader) describeCustomResource(root *field, ref bundle.Ref) {
	metadata := root.child("Metadata").tree()
	metadata["name"], metadata["namespace"], metadata["labels"] = ref.Name, ref.Namespace, root.child("Labels").pairs("=")
	delete(metadata, "managedFields")
	document, _ := json.Marshal(map[string]any{
		"apiVersion": root.get("API Version"), "metadata": metadata, "spec": root.child("Spec").tree(), "status": root.child("Status").tree(),
	})
	r.decode(document, ref.Kind, r.origin(), false)
}

// tree turns a custom resource's fields back into JSON. The typed decoder ignores the case of keys such as UID.
func (f *field) tree() map[string]any {
	object := map[string]any{}
	for _, child := range f.children {
		if value := child.jsonValue(); child.key != "" && value != nil {
			object[strings.ToLower(child.key[:1])+strings.ReplaceAll(child.key[1:], " ", "")] = value
		}
	}
	return object
}

func (f *field) jsonValue() any {
	number, err := strconv.Atoi(f.value)
	switch {
	case slices.Contains([]string{"Conditions", "History", "Depends On", "Entries", "Health Checks", "Resources", "Sources", "Application Status"}, f.key):
		return f.items()
	case f.value == "" && (len(f.children) > 0 || f.key == "Automated"):
		return f.tree()
	case f.value == "" || f.value == "<nil>":
		return nil
	case f.value == "true" || f.value == "false":
		return f.value == "true"
	case err == nil && (strings.HasSuffix(f.key, "Generation") || strings.HasSuffix(f.key, "Failures") || f.key == "Version" || f.key == "Retry Count"):
		return number
	case strings.HasSuffix(f.key, " Time") || strings.HasSuffix(f.key, " At") || strings.HasSuffix(f.key, "Timestamp") || strings.HasSuffix(f.key, " Deployed") || f.key == "Deleted":
		if at, ok := parseTime(f.value); ok {
			return at
		}
		return nil
	}
	return f.value
}

// items splits a list. describe marks no item's start, but prints each one's keys in order.
func (f *field) items() (items []map[string]any) {
	item, previous := &field{}, ""
	for _, child := range f.children {
		key := strings.ToLower(strings.ReplaceAll(child.key, " ", ""))
		if key <= previous && key != "" {
			items, item = append(items, item.tree()), &field{}
		}
		item.children, previous = append(item.children, child), cmp.Or(key, previous)
	}
	if len(item.children) > 0 {
		items = append(items, item.tree())
	}
	return items
}
