package redact

// passwordHashes match the hashes in an htpasswd file, /etc/shadow or a database's list of users. A weak password can
// be found from its hash.
var passwordHashes = []tokenShape{
	shape("$", `(?:2[abxy]|apr1|argon2(?:id|i|d)|pbkdf2[\w-]*)\$[\w./+=,$]{20,}`),
	// These need a salt and then a hash, since "$1$" is also in Java's class names and in nginx's rewrite rules.
	shape("$", `[1256y]\$(?:[\w./+=,]*\$+){1,3}[A-Za-z0-9./]{22,}`),
	shape("{S", `S?HA\d*\}[\w/+=]{20,}`),
	shape("SCRAM-SHA-256$", `[\w/+=:$]{20,}`),
}

func (sc *scanner) findPasswordHashes() {
	for _, hash := range passwordHashes {
		sc.each(hash.anchor, func(at int) int { return sc.addMatchAt(at, hash.pattern, nil) })
	}
}
