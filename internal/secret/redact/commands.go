package redact

import (
	"slices"
	"strings"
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

// commandSecrets returns the passwords and tokens that a container's command and arguments give by position.
func commandSecrets(container map[string]any) []string {
	command, _ := container["command"].([]any)
	args, _ := container["args"].([]any)
	if len(command)+len(args) == 0 {
		return nil
	}
	var words, starts []string
	for _, item := range slices.Concat(command, args) {
		word, _ := item.(string)
		words, starts = append(words, word), append(starts, window(word, 0, maxName))
	}
	return append(positionalSecrets(starts), ArgumentTokens(words)...)
}

// ArgumentTokens returns the random tokens on a command line, or in a script on it, that no flag or program marks as
// secret. One counts if it is a word of its own, or the value of a flag.
func ArgumentTokens(args []string) (tokens []string) {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n\"';", r) }
	for _, arg := range args {
		for word := range strings.FieldsFuncSeq(arg, isSeparator) {
			flag, value, hasValue := strings.Cut(word, "=")
			if hasValue && strings.HasPrefix(flag, "-") && !namesSetting(flag) {
				word = value
			}
			if isOpaqueToken(word) || isHexKey(word) {
				tokens = append(tokens, word)
			}
		}
	}
	return tokens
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
				if text, _ := word.(string); text == secret || len(secret) >= minOpaqueToken && strings.Contains(text, secret) {
					words[i] = strings.ReplaceAll(text, secret, Mask)
				}
			}
		}
	}
}
