package redact

// passwordHashes match the hashes in an htpasswd file, /etc/shadow or a database's list of users. A weak password can
// be found from its hash.
var passwordHashes = []tokenShape{
	shape("$", `(?:2[abxy]?|apr1|1|5|6|y|argon2(?:id|i|d)|pbkdf2[\w-]*)\$[\w./+=,$]{20,}`),
	shape("{S", `S?HA\d*\}[\w/+=]{20,}`),
	shape("SCRAM-SHA-256$", `[\w/+=:$]{20,}`),
}

func (sc *scanner) findPasswordHashes() {
	for _, hash := range passwordHashes {
		sc.each(hash.anchor, func(at int) int { return sc.addMatchAt(at, hash.pattern, nil) })
	}
}
