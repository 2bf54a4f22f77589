package redact

import (
	"slices"
	"strings"
)

// keyKind says what a key's name suggests about its value.
type keyKind int

const (
	plainKey keyKind = iota
	// tokenKey names a credential with a word that also occurs in error text, such as "token" or "secret".
	tokenKey
	// passwordKey names a value that a person chose, which may look like any word or number.
	passwordKey
)

const maxKey = 96

var (
	passwordSuffixes = []string{"password", "passwords", "passwd", "passphrase"}
	tokenSuffixes    = []string{"secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "credential", "credentials"}
	// These words name a secret only at the end of a key: "basicAuth" does, "authMode" does not.
	finalPasswordWords = wordSet(`pass pwd pw requirepass masterauth storepass keypass rootpw bindpw`)
	finalTokenWords    = wordSet(`auth authorization cookie creds secrets tokens apikeys jwt bearer psk salt
		dockerconfigjson dockercfg connectionstring`)
	// keyQualifiers turn the word "key", which mostly means a map key, into a credential.
	keyQualifiers = wordSet(`api access secret private signing encryption encrypt license licence master client account
		auth session hmac ssh tls app admin shared jwt unseal root deploy gossip crypto cipher aes service subscription
		certificate recovery`)
	// A key that ends in one of these words describes a secret or points to one.
	referenceEndings = wordSet(`name names namespace ref refs reference file files filename path paths dir directory mount
		url uri endpoint host server address addr port id ids type kind mode method provider source from env var header
		enabled enable disabled required create length size count limit ttl timeout expiry expiration expires lifetime duration
		interval period seconds minutes hours days age policy version format prefix suffix selector label labels annotations
		audience issuer scope scopes user username store class image tag template strategy field algorithm encryption stdin
		keys error err status at time`)
	referenceStarts = wordSet(`existing use no skip enable disable allow require automount mount has is max min num`)
	// objectQualifiers are the words before "secret" or "secrets" that make the key a name. "pullSecret" and
	// "tlsSecret" refer to a Secret object, and "external-secrets" is a project.
	objectQualifiers = wordSet(`pull tls cert certificate ca external sealed from env extra config kubeconfig`)
	// contentWords may follow the secret-like word in a key, as "data" does in client-key-data.
	contentWords = wordSet(`data value hash base`)
	// lookupKeys are the words before "key" that show it to be no secret, as in "cache key" and "public key".
	lookupKeys = wordSet(`public pub host gpg pgp cache partition primary foreign sort routing idempotency object row lock map`)
	keyEndings = trigrams("key ypt")
)

// classifyKey judges a key in any spelling: DB_PASSWORD, adminPassword, --api-key, auth.token.
func classifyKey(key string) keyKind {
	if len(key) > maxKey {
		key = key[len(key)-maxKey:]
	}
	if !hintsAtSecret(key) {
		return plainKey
	}
	words := splitWords(key)
	if len(words) == 0 || isReference(words) {
		return plainKey
	}
	last := len(words) - 1
	kind := plainKey
	for i, word := range words {
		switch {
		case hasAnySuffix(word, passwordSuffixes), i == last && finalPasswordWords[word] && key != "PWD":
			return passwordKey
		case hasAnySuffix(word, tokenSuffixes), i == last && finalTokenWords[word],
			word == "key" && i > 0 && keyQualifiers[words[i-1]],
			word == "string" && i > 0 && words[i-1] == "connection":
			kind = tokenKey
		}
	}
	return kind
}

// endsInSecretWord reports whether the last word of a key is secret-like. This stricter test is for running text, where
// "token-refresher" is a name and not a key.
func endsInSecretWord(key string) bool {
	words := splitWords(key)
	if len(words) > 1 && contentWords[words[len(words)-1]] {
		words = words[:len(words)-1]
	}
	return len(words) > 0 && (words[len(words)-1] == "key" || classifyKey(words[len(words)-1]) != plainKey)
}

// mayNameSecret is true of keys such as STRIPE_KEY and Consul's "encrypt". They are not secret-like, but a random
// value under one is a secret.
func mayNameSecret(key string) bool {
	if strings.HasSuffix(key, "_PAT") || key == "SSHPASS" {
		return true
	}
	if len(key) <= len("key") || !keyEndings[trigram(key[len(key)-3:])] {
		return false
	}
	words := splitWords(key)
	last := len(words) - 1
	if last >= 0 && words[last] == "encrypt" {
		return true
	}
	isQualifiedKey := last > 0 && words[last] == "key"
	return isQualifiedKey && !lookupKeys[words[last-1]] && !isReference(words)
}

// isReference reports whether the words of a key name where a secret is, rather than the secret itself, as in
// existingSecret or passwordKey.
func isReference(words []string) bool {
	last := words[len(words)-1]
	if len(words) == 1 {
		return false
	}
	previous := words[len(words)-2]
	switch {
	case slices.Contains(words, "existing"), referenceStarts[words[0]]:
		return true
	case last == "id": // Vault's secret_id is a credential; an access key ID is half of one
		return previous != "secret"
	case last == "key": // passwordKey names the key inside a Secret
		return previous == "password" || previous == "token" || previous == "ref"
	case last == "secret", last == "secrets":
		return objectQualifiers[previous]
	}
	return referenceEndings[last]
}

// hints holds the first three letters of every word that can make a key secret-like.
var hints = trigrams("pas pwd sec tok key cre aut coo jwt bea psk sal doc str")

// hintsAtSecret is a quick test that most keys fail. It packs the low five bits of the latest few letters into a number
// and looks that up in hints. A key that ends in "pw" passes too.
func hintsAtSecret(key string) bool {
	packed := 0
	for i := range len(key) {
		if packed = (packed<<5 | int(key[i]&31)) & (len(hints) - 1); hints[packed] {
			return true
		}
	}
	return packed&1023 == int('p'&31)<<5|int('w'&31)
}

// splitWords returns the lower-case words of a key, split at punctuation, digits and changes of case.
func splitWords(key string) []string {
	words := make([]string, 0, 4)
	for i := 0; i < len(key); {
		if !letters[key[i]] {
			i++
			continue
		}
		end := uppers.skip(key, i)
		if end-i <= 1 {
			end = lowers.skip(key, end)
		} else if end < len(key) && lowers[key[end]] {
			end-- // the last capital of "DBPassword" starts the next word
		}
		words = append(words, strings.ToLower(key[i:end]))
		i = end
	}
	return words
}

func hasAnySuffix(s string, suffixes []string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// secretFlag judges a command-line argument such as "--password", whose value is the next argument.
func secretFlag(arg string) keyKind {
	if !strings.HasPrefix(arg, "-") || !keyChars.all(arg) || !endsInSecretWord(arg) {
		return plainKey
	}
	return classifyKey(arg)
}
