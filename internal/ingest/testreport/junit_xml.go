package testreport

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/inquest/inquest/internal/base/lazy"
)

// element is an element of XML. Unlike xml.Unmarshal, parseXML keeps those of a file that is cut or damaged.
type element struct {
	name       string
	attributes []xml.Attr
	children   []*element
	text       []byte
	isClosed   bool
}

func (e *element) attribute(name string) string {
	for _, attribute := range e.attributes {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// all returns the children that have the first name, then those that have the second, and so on.
func (e *element) all(names ...string) (found []*element) {
	for _, name := range names {
		for _, child := range e.children {
			if child.name == name {
				found = append(found, child)
			}
		}
	}
	return found
}

// textOf joins the texts of the children that have one of the names.
func (e *element) textOf(names ...string) string {
	var texts []string
	for _, child := range e.all(names...) {
		texts = append(texts, child.wholeText())
	}
	return strings.Join(texts, "\n")
}

// wholeText returns the element's text.
// It drops a last line that was cut off, because redaction would not recognise half a secret.
func (e *element) wholeText() string {
	if !e.isClosed {
		return string(e.text[:bytes.LastIndexByte(e.text, '\n')+1])
	}
	return string(e.text)
}

var errCutXML = errors.New("an element is never closed, so the file was cut short")

// parseXML returns an element whose children are the documents in the text, and the first damage that it met.
// After damage it goes on at the next tag.
func parseXML(text []byte) (*element, error) {
	top := &element{}
	tree := treeBuilder{open: []*element{top}}
	for len(text) > 0 {
		decoder := xml.NewDecoder(bytes.NewReader(text))
		decoder.Strict = false // a bare & is only text
		if err := tree.addAll(decoder); !errors.Is(err, io.EOF) {
			// The decoder's own message can quote the text, and so a secret.
			tree.damage = cmp.Or(tree.damage, errors.New("a tag is malformed or cut short"))
		}
		text = text[max(1, decoder.InputOffset()-1):]
		next := bytes.IndexByte(text, '<')
		if next < 0 {
			break
		}
		text = text[next:]
	}
	if len(tree.open) > 1 {
		return top, errCutXML
	}
	return top, tree.damage
}

type treeBuilder struct {
	open   []*element
	damage error
}

func (t *treeBuilder) addAll(decoder *xml.Decoder) error {
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			t.start(&element{name: token.Name.Local, attributes: token.Attr})
		case xml.EndElement:
			t.end(token.Name.Local)
		case xml.CharData:
			t.innermost().text = append(t.innermost().text, token...)
		}
	}
}

func (t *treeBuilder) innermost() *element { return t.open[len(t.open)-1] }

func (t *treeBuilder) start(e *element) {
	const deepest = 100
	if len(t.open) > deepest {
		t.damage = cmp.Or(t.damage, fmt.Errorf("elements are nested more than %d deep", deepest))
		return
	}
	// If a report was cut off inside a case and another report follows, close the open elements first.
	belongsInSuite := isSuite(e) || e.name == "testcase"
	for belongsInSuite && len(t.open) > 1 && !isSuite(t.innermost()) {
		t.open, t.damage = t.open[:len(t.open)-1], cmp.Or(t.damage, errCutXML)
	}
	t.innermost().children = append(t.innermost().children, e)
	t.open = append(t.open, e)
}

func (t *treeBuilder) end(name string) {
	if t.innermost().name != name {
		t.damage = cmp.Or(t.damage, errors.New("its start tags and end tags do not match"))
	}
	for i := len(t.open) - 1; i > 0; i-- {
		if t.open[i].name == name {
			t.open[i].isClosed, t.open = true, t.open[:i]
			return
		}
	}
}

func isSuite(e *element) bool { return e.name == "testsuite" || e.name == "testsuites" }

var (
	declaration      = lazy.Regexp(`<\?xml\s[^<>]*\?>`)
	declaredEncoding = lazy.Regexp(`<\?xml\s[^<>]*encoding\s*=\s*["']([^"']+)`)
	colour           = lazy.Regexp(`\x1b\[[\d;]*[A-Za-z]`)
	reference        = regexp.MustCompile(`&#(?:\d+|x[[:xdigit:]]+);`)
)

// cleanXML returns a report as UTF-8 that encoding/xml accepts. It drops the declarations, which may name XML 1.1,
// and the colour codes and other characters that XML forbids, which many tools copy from a test's output.
func cleanXML(text []byte) []byte {
	if m := declaredEncoding.FindSubmatch(text[:min(len(text), junitReach)]); m != nil && !utf8.Valid(text) {
		// UTF-16 was converted when the file was opened.
		if encoding, name := charset.Lookup(string(m[1])); encoding != nil && !strings.HasPrefix(name, "utf-") {
			text, _ = encoding.NewDecoder().Bytes(text) // it replaces what it cannot convert
		}
	}
	text = declaration.ReplaceAll(text, nil)
	text = reference.ReplaceAllFunc(text, func(written []byte) []byte {
		if r := referredTo(string(written)); !isInXML(r) {
			return utf8.AppendRune(nil, r)
		}
		return written
	})
	return bytes.Map(func(r rune) rune {
		if !isInXML(r) {
			return -1
		}
		return r
	}, colour.ReplaceAll(text, nil))
}

// referredTo returns the character of a reference such as &#27; or &#x1b;.
func referredTo(reference string) rune {
	digits, base := strings.Trim(reference, "&#;"), 10
	if hex, isHex := strings.CutPrefix(digits, "x"); isHex {
		digits, base = hex, 16
	}
	code, _ := strconv.ParseInt(digits, base, 32) // one that is too large becomes no character
	return rune(code)
}

func isInXML(r rune) bool {
	if r < ' ' {
		return r == '\t' || r == '\n' || r == '\r'
	}
	return utf8.ValidRune(r) && r != 0xfffe && r != 0xffff
}
