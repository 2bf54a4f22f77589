// Package html writes results as one page that needs no network.
package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
)

func Verdict(w io.Writer, v *analyze.Verdict) error {
	page := newRunPage(v, false)
	return writePage(w, "run", page.Headline, page)
}

func Diff(w io.Writer, v *analyze.Verdict) error {
	page := newRunPage(v, true)
	return writePage(w, "run", page.Comparison.Headline, page)
}

func Triage(w io.Writer, t *analyze.Triage) error {
	page := newTriagePage(t)
	return writePage(w, "triage", page.Headline, page)
}

//go:embed page
var pageFiles embed.FS

// pageShell is the document around a page's body.
type pageShell struct {
	Policy string
	Style  template.CSS
	Script template.JS
	Title  string
	Body   template.HTML
}

// pageAssets is loaded on first use, so that commands which write no page do not pay for it.
var pageAssets = sync.OnceValues(func() (*template.Template, pageShell) {
	var parts strings.Builder
	for line := range strings.Lines(readPageFiles("parts.html", "run.html", "evidence.html", "graph.html", "timeline.html", "triage.html")) {
		parts.WriteString(strings.TrimSpace(line))
	}
	templates := template.Must(template.New("shell").Funcs(template.FuncMap{"dated": pageTime, "period": pagePeriod, "skipped": skippedPhrase}).Parse(readPageFiles("shell.html")))
	template.Must(templates.New("parts").Parse(parts.String()))

	style, script := readPageFiles("page.css", "evidence.css", "graph.css", "timeline.css"), readPageFiles("page.js", "folded.js", "graph.js", "timeline.js", "search.js", "navigate.js")
	// The one image is the empty icon, which keeps a browser from asking a server for its own.
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'", policyHash(style), policyHash(script))
	return templates, pageShell{Policy: policy, Style: template.CSS(style), Script: template.JS(script)}
})

func readPageFiles(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		data, err := pageFiles.ReadFile("page/" + name)
		if err != nil {
			panic(err) // the files are embedded
		}
		text.Write(data)
	}
	// A browser hashes the text after it has normalised line ends.
	return strings.ReplaceAll(text.String(), "\r\n", "\n")
}

func policyHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func writePage[Page runPage | triagePage](w io.Writer, templateName string, headline pageHeadline, page *Page) error {
	templates, shell := pageAssets()
	var body strings.Builder
	if err := templates.ExecuteTemplate(&body, templateName, page); err != nil {
		return err
	}
	// The template escapes markup but not terminal escapes, bidi controls or a CI runner's commands.
	// Its own output has none of those, so one pass over the whole body covers every field.
	shell.Body = template.HTML(strings.ReplaceAll(message.Inert(body.String()), "<details", "\n<details"))
	shell.Title = message.Inert(strings.ToUpper(headline.Word) + ": " + headline.Summary)
	return templates.Execute(w, shell)
}
