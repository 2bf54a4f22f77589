//go:build e2e

package bench

import (
	"archive/tar"
	"bufio"
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
)

type content func(io.Writer)

// repeated is head, then part until there are mib mebibytes of it, then tail.
func repeated(head, part string, mib int, tail string) content {
	return func(w io.Writer) {
		block := strings.Repeat(part, 1+1<<16/len(part))
		fmt.Fprint(w, head)
		for written := 0; written < mib<<20; written += len(block) {
			fmt.Fprint(w, block)
		}
		fmt.Fprint(w, tail)
	}
}

func gzipped(inner content) content {
	return func(w io.Writer) {
		packer, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		inner(packer)
		_ = packer.Close()
	}
}

func millionFiles(w io.Writer) {
	files := tar.NewWriter(w)
	for i := range 1_000_000 {
		_ = files.WriteHeader(&tar.Header{Name: fmt.Sprint(i, ".json"), Size: 2})
		fmt.Fprint(files, "{}")
	}
	_ = files.Close()
}

func helmSecret(release content) content {
	return func(w io.Writer) {
		var packed bytes.Buffer
		gzipped(release)(&packed)
		stored := base64.StdEncoding.AppendEncode(nil, packed.Bytes())
		fmt.Fprintf(w, `{"kind":"Secret","metadata":{"name":"a","labels":{"owner":"helm","name":"a","version":"1"}},"data":{"release":%q}}`,
			base64.StdEncoding.EncodeToString(stored))
	}
}

// BenchmarkHostileInput reports what a refusal or a marked cut costs. The unit tests check what is said.
func BenchmarkHostileInput(b *testing.B) {
	const (
		yamlPod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n"
		jsonPod = `{"kind":"Pod","metadata":{"name":"p"},`
		runner  = "2026-01-02T03:04:05.0000000Z "
	)
	aliases := repeated(yamlPod+"a: &a ", "x", 1, "\nb: ["+strings.Repeat("*a,", 5000)+"]\n")
	for _, input := range []struct {
		name  string
		write content
	}{
		{"endless.gz", gzipped(repeated("", "line\n", 8<<10, ""))},
		{"million-files.tgz", gzipped(millionFiles)},
		{"deep.json", repeated(jsonPod+`"spec":`, "[", 100, "")},
		{"deep.yaml", repeated(yamlPod+"spec: ", "[", 4, "")},
		{"aliases.yaml", aliases},
		{"aliases.md", func(w io.Writer) { fmt.Fprint(w, "See:\n"); aliases(w) }},
		{"items.yaml", repeated("apiVersion: v1\nkind: List\nitems:\n", "- a\n", 200, "")},
		{"documents.yaml", repeated("", "---\n"+yamlPod, 200, "")},
		{"flow-list.yaml", repeated(yamlPod+"spec: [", "a,", 7, "]")},
		{"items.json", repeated(`{"kind":"PodList","items":[`, "{},", 200, "{}]}")},
		{"containers.json", repeated(jsonPod+`"spec":{"containers":[`, "{},", 15, "{}]}}")},
		{"fat-items.json", repeated(`{"kind":"PodList","items":[`, `{"spec":{"containers":[`+strings.Repeat("{},", 1000)+"{}]}},", 200, "{}]}")},
		{"endless-message.json", repeated(jsonPod+`"status":{"message":"`, "x", 200, `"}}`)},
		{"endless-line.log", repeated("", "error ", 1<<10, "")},
		{"empty-lines.log", repeated("", "\n", 100, "")},
		{"rows.txt", repeated("NAMESPACE   NAME   READY   STATUS    RESTARTS   AGE\n", "a           p      0/1     Pending   0          9m\n", 100, "")},
		{"job.log", repeated(runner+"##[group]Run x\n", runner+"+ kubectl wait hr/a --for=condition=Ready\n", 100, "")},
		{"helm-payload.json", helmSecret(repeated(`{"name":"a","manifest":"`, "x", 700, `"}`))},
		{"helm-hooks.json", helmSecret(repeated(`{"name":"a","hooks":[`, "{},", 30, "{}]}"))},
		{"helm-values.json", helmSecret(repeated(`{"name":"a","config":[`, "0,", 7, "0]}"))},
	} {
		b.Run(input.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), input.name)
			file, err := os.Create(path)
			must(b, err)
			buffered := bufio.NewWriter(file)
			input.write(buffered)
			must(b, buffered.Flush())
			must(b, file.Close())
			// A crash of the runtime exits 2 too, but not with one line.
			script := `said=$("$0" analyze "$1" 2>&1 >/dev/null) || [ "$?:$(echo "$said" | wc -l)" = 2:1 ]`
			measure(b, 1, []string{"sh", "-c", script, binary(b), path})[0].report(b)
		})
	}
}
