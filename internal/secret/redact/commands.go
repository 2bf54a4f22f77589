package redact

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

const (
	// anyFlags skips a command's options, and anyWord skips one argument. theSecret captures the next argument, without
	// its quotes.
	anyFlags  = `(?: +-\S+)*`
	anyWord   = ` +[^\s|;&<>]+`
	theSecret = ` +\\?["']?([^\s"'\\|;&<>$-][^\s"'\\;]*)`
)

// positionalPasswords are the commands that take a password as a plain argument, with no flag before it.
var positionalPasswords = []tokenShape{
	shape("mc ", `(?:-\S+ )*(?:alias set|config host add)`+anyFlags+anyWord+anyWord+anyWord+theSecret),
	shape("mc ", `(?:-\S+ )*admin user add`+anyFlags+anyWord+anyWord+theSecret),
	shape("rabbitmqctl ", `(?:\S+ ){0,4}?(?:add_user|change_password|authenticate_user)`+anyFlags+anyWord+theSecret),
	shape("htpasswd ", `-(?:[a-zA-Z]*n[a-zA-Z]*b|[a-zA-Z]*b[a-zA-Z]*n)[a-zA-Z]*(?: +-C +\d+| +\d+| +-\S+)*`+anyWord+theSecret),
	shape("htpasswd ", `(?:-[a-mo-zA-Z]+ )*-[a-mo-zA-Z]*b[a-mo-zA-Z]*(?: +-C +\d+| +\d+| +-\S+)*`+anyWord+anyWord+theSecret),
	shape("vault ", `(?:login|operator unseal)`+anyFlags+theSecret).when(looksLikeCredential),
	shape("bao ", `(?:login|operator unseal)`+anyFlags+theSecret).when(looksLikeCredential),
	shape("echo ", `(?:-\w+ )?\\?["']?[\w.-]+:([^\s"'\\$]+)\\?["']? *\| *(?:sudo )?chpasswd`),
}

// commandSecrets returns the passwords that a container's command and arguments give by position.
func commandSecrets(container map[string]any) []string {
	command, _ := container["command"].([]any)
	args, _ := container["args"].([]any)
	if len(command)+len(args) == 0 {
		return nil
	}
	var words []string
	for _, item := range slices.Concat(command, args) {
		word, _ := item.(string)
		words = append(words, window(word, 0, maxName))
	}
	return positionalSecrets(words)
}

func (sc *scanner) findPositionalPasswords() {
	for _, command := range positionalPasswords {
		sc.each(command.anchor, func(at int) int {
			if !startsWord(sc.text, at) {
				return at
			}
			return sc.addMatchAt(at, command.pattern, command.accept)
		})
	}
}

func positionalSecrets(words []string) (secrets []string) {
	sc := scanner{text: strings.Join(words, " ")}
	sc.findPositionalPasswords()
	for _, found := range sc.spans {
		secrets = append(secrets, sc.text[found.start:found.end])
	}
	return secrets
}

// maskCommand masks the arguments that commandSecrets finds.
func maskCommand(container map[string]any) {
	for _, secret := range commandSecrets(container) {
		for _, field := range []string{"command", "args"} {
			words, _ := container[field].([]any)
			for i, word := range words {
				if word == secret {
					words[i] = Mask
				}
			}
		}
	}
}

var urlPath = lazy.Regexp(`^://[^/\s"'\\]+(/[^\s"'\\?]+)`)

// findWebhooks masks the random parts of a webhook's URL, since whoever has the URL can post to it.
func (sc *scanner) findWebhooks() {
	if !strings.Contains(sc.text, "hook") {
		return
	}
	sc.each("://", func(at int) int {
		end := bareChars.skip(sc.text[:min(len(sc.text), at+maxName)], at)
		if strings.Contains(sc.text[at:end], "hook") {
			sc.maskRandomPath(at)
		}
		return at
	})
}

// maskRandomPath masks the random segments in the path of the URL whose "://" is at offset at.
func (sc *scanner) maskRandomPath(at int) {
	match := urlPath.FindStringSubmatchIndex(window(sc.text, at, 2*maxName))
	if match == nil {
		return
	}
	path := sc.text[:at+match[3]]
	for start := at + match[2]; start < len(path); start++ {
		end := keyChars.skip(path, start)
		if word := path[start:end]; isRandomWord(word) && (uppers.any(word) || mayBeHookID(path[at:start])) {
			sc.add(start, end)
		}
		start = end
	}
}

// mayBeHookID reports whether a path segment may be a webhook's ID, given the URL before it. It is true after
// "/hooks/", but not for a commit or a digest in the URL of a project with a name such as "my-webhook".
func mayBeHookID(before string) bool {
	return strings.HasPrefix(before, "://hook") || hasAnySuffix(before, []string{"/hook/", "/hooks/", "/webhook/", "/webhooks/"})
}

// withoutHookToken masks the random path segments of a URL whose key, such as "slack-webhook", shows that it is a
// webhook. The URL itself need not contain "hook".
func withoutHookToken(key, value string) string {
	at := strings.Index(value, "://")
	if at < 0 || !strings.Contains(strings.ToLower(key), "hook") {
		return value
	}
	sc := scanner{text: value}
	sc.maskRandomPath(at)
	return maskSpans(value, sc.spans)
}
