package workflow

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/inquest/inquest/analyze"
)

// AddServeLines gives each root an inquest serve command line that runs the root's kubectl command against the bundle
// at path. An empty snapshot means the bundle's last one.
func AddServeLines(v *analyze.Verdict, path, snapshot string) {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	for i, root := range v.Roots {
		args := []string{"inquest", "serve", path}
		if snapshot != "" {
			args = append(args, "--snapshot", snapshot)
		}
		if cluster := cmp.Or(root.Cluster, v.Label); cluster != "" {
			args = append(args, "--cluster", cluster)
		}
		if root.AsOf != nil {
			args = append(args, "--at", root.AsOf.Test)
		}
		if line, isQuotable := shellLine(args); isQuotable && root.Inspect != "" {
			v.Roots[i].Serve = line + " -- " + root.Inspect
		}
	}
}

// shellLine quotes the arguments for a POSIX shell. It fails on a control character, which could not be shown on one
// line and copied.
func shellLine(args []string) (line string, isQuotable bool) {
	var quoted []string
	for _, arg := range args {
		word, err := syntax.Quote(arg, syntax.LangPOSIX)
		if err != nil {
			return "", false
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " "), true
}
