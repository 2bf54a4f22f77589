package redact

import "strings"

// credentialEndings end the names of variables that hold a credential, but are too common in prose to be secret-like keys.
var credentialEndings = wordSet(`pat pin sshpass login dsn sas hmac passcode otp totp pepper mnemonic htpasswd`)

// namesSecret reports whether the name of a variable or of a Secret's entry suggests a credential: GH_PAT, SSHPASS, STORAGE_KEY.
func namesSecret(name string) bool {
	if classifyKey(name) != plainKey || mayNameSecret(name) {
		return true
	}
	words := splitWords(window(name, 0, maxKey))
	// "login" and "dsn" do not count: a login is often just a user name, and a DSN just an address.
	return len(words) > 0 && credentialEndings[words[len(words)-1]] && !isSometimesPublic(words[len(words)-1])
}

func isSometimesPublic(word string) bool { return word == "login" || word == "dsn" }

// HintedSecrets returns the secrets in a container's variable whose name only hints at one, such as GH_PAT. EnvSecrets
// leaves those out.
func HintedSecrets(name, value string) []string {
	if value == "" || classifyKey(name) != plainKey || !namesSecret(name) {
		return nil
	}
	return ConfigSecrets(name, value)
}

// EnvironmentSecrets returns the secrets among a process's variables, which are given as NAME=value.
// CI passes its secrets under any name, so a value that is plainly a random token counts whatever it is called.
func EnvironmentSecrets(variables []string) []string {
	var found secretList
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		words := splitWords(name)
		switch {
		case len(words) == 0:
		case namesSecret(name), credentialEndings[words[len(words)-1]]:
			found = append(found, variableSecrets(name, value)...)
		case isBareToken(value) && !namesSetting(name) && !namesRevision(words):
			found.add(value)
		case strings.HasPrefix(value, "{"), strings.Contains(value, "\n"):
			found.fromDocument(value)
		default:
			found.fromString(value, false)
		}
	}
	return found.sorted()
}

// variableSecrets returns the secrets in a variable whose name suggests a credential. It leaves out a plain word if the
// name is only a weak hint, as in SONAR_LOGIN=jenkins.
func variableSecrets(name, value string) []string {
	isName := objectNameChars.all(value) && !looksGenerated(value)
	if isName && !namesSecret(name) {
		return nil
	}
	return DataSecrets(name, value)
}

// isBareToken reports whether a value is one random word of mixed case. It is false for commit hashes, run IDs and
// paths, which fill CI's own variables.
func isBareToken(value string) bool {
	isOneWord := tokenChars.all(value) && !strings.Contains(value, "/")
	isMixedCase := uppers.any(value) && lowers.any(value)
	return isOneWord && isMixedCase && isRandomWord(value)
}

// namesRevision recognises the variables that hold a branch or a tag, such as "Fix-3a-in-v2b1".
func namesRevision(words []string) bool {
	return words[len(words)-1] == "branch" || words[len(words)-1] == "revision"
}
