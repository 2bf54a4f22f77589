package analyze

import "strings"

// imageCommand is the gate that asks the registry about the culprit's image, or empty if the cause is no image.
func (q *inquiry) imageCommand(d *diagnosis) string {
	if d.rule.Family != "Image" || d.culprit.Image == "" {
		return ""
	}
	words := []string{"inquest images check"}
	if node := q.nodes[d.culprit.Node]; node != nil && d.rule.Code == causePlatform && node.Status.NodeInfo.Architecture != "" {
		words = append(words, "--platform", shellWord(node.Status.NodeInfo.OperatingSystem+"/"+node.Status.NodeInfo.Architecture))
	}
	if strings.HasPrefix(d.culprit.Image, "-") {
		words = append(words, "--")
	}
	return strings.Join(append(words, shellWord(d.culprit.Image)), " ")
}
