package redact

import "testing"

// The secrets here stand near a telling word, but in no plain assignment.
var secretsByKind = map[string][]string{
	"after a space": {
		`CREATE USER app WITH PASSWORD '«swordfish»';`,
		`STATEMENT:  alter role app with login encrypted password '«two words»' valid until 'infinity'`,
		`{"msg":"exec \"CREATE ROLE a PASSWORD '«s3cr3t»'\" failed"}`,
		`ALTER USER 'app'@'%' IDENTIFIED BY '«swordfish»';`,
		`create user a identified with mysql_native_password by "«swordfish»"`,
		`CREATE USER app IDENTIFIED BY «Tiger2024» DEFAULT TABLESPACE users`,
		`SET PASSWORD FOR 'a'@'b' = PASSWORD('«swordfish»')`,
		`requirepass «swordfish»`,
		`>>> 'masterauth "«swordfish»"'`,
		`sentinel auth-pass mymaster «s3cr3tPw»`,
		`machine git.example.test login ci password «swordfish»`,
		`user admin insecure-password «hunter22»`,
		`proxy_set_header X-Api-Key "«a1b2c3»";`,
		`ALTER ROLE a PASSWORD E'«swordfish»'`,
		`fastcgi_param DB_PASSWORD «swordfish»;`,
		`    AuthLDAPBindPassword «swordfish»`,
		`ENV DB_PASSWORD «Tr0ub4dor»`,
		"rootpw\t«Tr0ub4dor»",
		`aws configure set aws_secret_access_key «wJalr4UtnFEMI/K7MDENG/bPxRfiCY»`,
		`-p 1 ds.setPassword("«swordfish»")`,
	},
	"in a sentence": {
		`Generated admin password is «hunter22»`,
		`The root password was set to «Xk2!pq9z».`,
		`using token «9f8e7d6c5b4a39281706» for the registry`,
		`your API key is «k7Qm2Xp9Lw4z»`,
		`token "«3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b»" was refused`,
		`Password for user admin: «Xk2pq9zW»`,
		`the password of the admin account is «Xk2pq9zW»`,
		"Please use the following password to proceed to installation:\n\n«9f8e7d6c5b4a39281706»\n",
		`Admin password (save it): «hunter22»`,
		`| password | «hunter22» |`,
		`token [«k7Qm2Xp9Lw4z»] expired`,
		`with credentials «admin/k7Qm2Xp9Lw4z»`,
		`password -> «hunter22»`,
	},
	"under a key of several parts": {
		`Unseal Key 1: «k7Qm2Xp9Lw4z»`,
		`Recovery Key 12: «k7Qm2Xp9Lw4z»`,
		`API key: «k7Qm2Xp9Lw4z»`,
		`data[password]: Invalid value: "«swordfish»": too short`,
		`spec.auth.apiToken: Unsupported value: "«abc»"`,
		`config["password"] = "«swordfish»"`,
		`[db_password] => «swordfish»`,
		`tokens[0]=«abc123»`,
		`config: client-key-data: «abc123»`,
		`kubeadm join --certificate-key «abc123»`,
		`STRIPE_KEY=«k7Qm2Xp9Lw4z» consul -encrypt=«k7Qm2Xp9Lw4z==»`,
	},
	"beside its name": {
		`{"key":"password","value":"«swordfish»"}`,
		`{"value":"«swordfish»","name":"DB_PASSWORD"}`,
		`ParameterKey=DBPassword,ParameterValue=«swordfish»`,
		`<add key="ApiToken" value="«swordfish»"/>`,
		`<password>«swordfish»</password>`,
		`<wsse:Password Type="text">«two words»</wsse:Password> <Token><![CDATA[«abc»]]></Token>`,
		`<entry key="password">«swordfish»</entry>`,
		`define('DB_PASSWORD', '«swordfish»'); props.put("apiKey", "«abc»")`,
		`{default_pass, <<"«swordfish»">>}`,
		`"password" : [ "«swordfish»" ]`,
		`<name>db.password</name><value>«swordfish»</value>`,
		`invalid argument "«swordfish»" for "--password" flag: too short`,
		`invalid value "«swordfish»" for flag -api-token: parse error`,
	},
	"on the next line": {
		"password:\n  «swordfish»\nuser: app",
		"2026-01-02T03:04:05Z \"password\":\r\n2026-01-02T03:04:05Z   \"«swordfish»\",",
		"  apiToken:\n    '«a b»'",
		"app --password \\\n  «swordfish» \\\n  --v",
	},
	"with odd characters": {
		`password: «a"b3c»`,
		`PASSWORD=«it's"x» user=a`,
	},
	"in an address": {
		`jdbc:oracle:thin:app/«swordfish»@db:1521/x`,
		`sqlplus -s app/«swordfish»@//db:1521/x`,
		`nats://«k7Qm2Xp9»@nats:4222`,
		`https://x.example.test/api?code=«k7Qm2Xp9Lw4z»`,
		`https://api.telegram.org/bot123456789:«AAk7Qm2Xp9Lw4zk7Qm2Xp9Lw4zk7Qm2Xp9L»/send`,
	},
	"in a program's own syntax": {
		"PlainLoginModule required\n  user_admin=\"«swordfish»\"\n  user_app=\"«other»\";\nuser_id=\"7\"",
		`redis-cli -h cache -a «swordfish» ping`,
		`["/usr/bin/valkey-cli","-a","«swordfish»","ping"]`,
		"command:\n- redis-cli\n- -a\n- «swordfish»\n- ping",
		`mysqladmin ping -uroot -p«swordfish» -h db`,
		`mysql -u root -p'«two words»' app`,
		`sshpass -p «swordfish» ssh -p 2222 x`,
		`docker login -u ci -p «swordfish» r.example.test`,
		`sqlcmd -S db -U sa -P «swordfish»`,
		`ldapsearch -x -D cn=admin -w «swordfish»`,
		`openssl pkcs12 -export -passout pass:«swordfish»`,
		`echo «swordfish» | docker login -u ci --password-stdin`,
		`keytool -list -storepass «swordfish»`,
	},
}

func TestTextMasksEveryKind(t *testing.T) {
	for kind, texts := range secretsByKind {
		t.Run(kind, func(t *testing.T) {
			for _, text := range texts {
				checkText(t, New(), text)
			}
		})
	}
}

var errorsAboutSecrets = []string{
	"cart:\n- auth.password: String length must be greater than or equal to 8",
	"- auth.password: Does not match pattern '^[a-z]+$'",
	"- auth.password: Invalid type. Expected: string, given: integer",
	"- auth.rootPassword: Additional property x is not allowed",
	"- at '/auth/password': minLength: got 3, want 8",
	"- at '/auth/password': got number, want string",
	`spec.password: Required value`,
	`spec.password: Invalid value: "integer": spec.password in body must be of type string: "integer"`,
	`spec.volumes[0].secret.secretName: Invalid value: "My_Secret": a lowercase RFC 1123 subdomain`,
	`password: Input should be a valid string`,
	`password: size must be between 8 and 64`,
	`password: ensure this value has at least 8 characters`,
	"db_password\n  Field required [type=missing, input_value={}, input_type=dict]",
	`missing required secrets: db-creds, api-creds`,
	`waiting for secret: db-creds`,
	`could not find secret: app-tls-v2`,
	`invalid token: ExpiredToken`,
	`failed to refresh token: invalid_grant`,
	`failed to load credentials: NoCredentialProviders`,
	`could not read password: AccessDeniedException`,
	`error getting secret: ResourceNotFoundException (status 400)`,
	`failed to verify token: jwt malformed`,
	`failed to parse token: token is malformed: token contains an invalid number of segments`,
	`entry.sh: line 3: DB_PASSWORD: unbound variable`,
	`sh: 1: ADMIN_PASSWORD: parameter not set`,
	`start.sh: line 9: PGPASSWORD: parameter null or not set`,
	`start.sh: line 9: DB_PASSWORD: Set it in the chart's values`,
	`cat: /run/secrets/password: Is a directory`,
	`cannot read password: /run/secrets/db/password is empty`,
	`missing password: DB_PASSWORD`,
	`no API key: set OPENAI_API_KEY`,
	`could not decode password: illegal base64 data at input byte 4`,
	`checking password: crypto/bcrypt: hashedPassword is not the hash of the given password`,
	`failed to change password: user does not exist`,
	`failed to load private key: tls: failed to find any PEM data in key input`,
	`parsing private key: PEM block is not PKCS8`,
	`SyntaxError: Unexpected token '<', "<html>" is not valid JSON`,
	`SyntaxError: Unexpected token: }`,
	"syntax error near unexpected token `fi'",
	`unexpected token "replicas2" at line 3`,
	`fatal: could not read Password for 'https://ci@git.example.test': No such device or address`,
	`Error: Database is uninitialized and superuser password is not specified.`,
	`You must specify POSTGRES_PASSWORD to a non-empty value for the superuser.`,
	`fe_sendauth: no password supplied`,
	`Password does not match for user "app1"; password is SCRAM-SHA-256, password md5 refused`,
	`WRONGPASS invalid username-password pair or user is disabled.`,
	`ERR AUTH <password> called without any password configured for the default user.`,
	"DB_PASSWORD undefined\nDB_PASSWORD unset\nError: set the DB_PASSWORD variable",
	`missing one of ("password", "token") in ["user","password","host"]; usage: login <user> <password>`,
	`failed to refresh token: i/o timeout`,
	`requirepass is not set`,
	`Authentication plugin 'caching_sha2_password' cannot be loaded`,
	`the user was identified by the proxy`,
	`Could not resolve placeholder 'db.password' in value "${db.password}"`,
	`required key DB_PASSWORD missing value`,
	`secret db-password-v2 not found, secret "sh.helm.release.v1.app.v12" is too long`,
	`secret "app-5f77c8b7c6" not found; Secret app-token-7qb2m has no key "ca.crt"`,
	`couldn't find key admin-password in Secret shop/db1`,
	`failed to set password for user app1: ERROR 1396 (HY000)`,
	`failed to get password from vault: 10.0.0.7:8200 refused`,
	`token expired at 2026-01-02T03:04:05Z, token 2026-01-02T03:04:05Z`,
	`duplicate key value violates unique constraint "users_pkey"`,
	`Duplicate entry '7' for key 'PRIMARY'`,
	`NO_PUBKEY 648ACFD622F3D138, public key: 648ACFD622F3D138, cacheKey=9f8e7d6c5b4a3928`,
	`topologyKey: topology.kubernetes.io/zone`,
	"failed to get token:\n  connection refused",
	"password:\n  valueFrom: x\nsecrets:\n  - db\nPassword:\nretrying",
	`      --password string   the password; --token value; --secret <name>; --password PASSWORD`,
	`mysql -h db -P 3306 -p app; docker run -p 80:80 app; redis-cli -p 6379 ping; ls -a dir`,
	`mysql: [Warning] Using a password on the command line; then mkdir -pv x`,
	`Warning: Using a password with '-a' or '-u' option on the command line interface may not be safe.`,
	`postgres://app1@db/app and https://x.example.test/cb?code=AccessDenied`,
	`at org.example.Auth.checkPassword(Auth.java:41) in getToken("scope")`,
}

func TestTextLeavesErrorsAboutSecrets(t *testing.T) {
	for _, text := range errorsAboutSecrets {
		checkText(t, New(), text)
	}
}

// These read a little like the errors above.
func TestTextMasksSecretsBesideErrors(t *testing.T) {
	for _, text := range []string{
		`password: «swordfish is not allowed here»`,
		`bad password: «swordfish» does not match the stored one`,
		`wrong password: «NotMyPassword»`,
		`login failed, password: «swordfish» user admin is not known`,
		`invalid client secret: «my-client-secret»`,
		`could not sign with jwt secret: «my-signing-key»`,
		`failed to use secret: «9f8e7d6c5b4a39281706»`,
		`invalid token: «aBadXkQzPw»`,
		`DB_PASSWORD: «MY_PASSWORD»`,
	} {
		checkText(t, New(), text)
	}
}
