package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/docker/cli/cli/config"
	helpers "github.com/docker/docker-credential-helpers/credentials"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// errDockerConfig does not wrap its cause, which may quote the file.
var errDockerConfig = errors.New("the Docker configuration cannot be read")

// credentials finds the credentials for a registry as Docker does: in DOCKER_AUTH_CONFIG, then from a credential
// helper, then in the configuration file.
func credentials(ctx context.Context, registry name.Registry) (authn.Authenticator, error) {
	file, err := config.Load(os.Getenv(config.EnvOverrideConfigDir))
	if err != nil {
		return nil, errDockerConfig
	}
	key := registry.RegistryStr()
	if key == name.DefaultRegistry {
		key = authn.DefaultAuthKey
	}
	if auth := fromEnvironment(key); auth != nil {
		return auth, nil
	}
	helper, named := file.CredentialHelpers[key]
	if !named {
		helper = file.CredentialsStore
	}
	if helper != "" {
		return askHelper(ctx, "docker-credential-"+helper, key)
	}
	auth, err := authn.DefaultKeychain.Resolve(registry)
	if err != nil {
		return nil, errDockerConfig
	}
	return auth, nil
}

// fromEnvironment returns the credentials in DOCKER_AUTH_CONFIG, which GitLab's jobs have, or nil.
func fromEnvironment(key string) authn.Authenticator {
	var given struct{ Auths map[string]authn.AuthConfig }
	if json.Unmarshal([]byte(os.Getenv("DOCKER_AUTH_CONFIG")), &given) != nil {
		return nil
	}
	if auth, has := given.Auths[key]; has {
		return authn.FromConfig(auth)
	}
	return nil
}

// askHelper runs a credential helper. The library is not used, because it can neither stop a helper that hangs nor keep
// its output off stderr.
func askHelper(ctx context.Context, program, server string) (authn.Authenticator, error) {
	command := exec.CommandContext(ctx, program, helpers.ActionGet)
	command.Stdin = strings.NewReader(server)
	command.WaitDelay = 100 * time.Millisecond
	out, err := command.Output()
	var found helpers.Credentials
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s did not answer in time", program)
	case helpers.IsErrCredentialsNotFoundMessage(string(out)):
		return authn.Anonymous, nil
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, fmt.Errorf("%s failed: %w", program, cmp.Or(errors.Unwrap(err), err))
	case json.Unmarshal(out, &found) != nil:
		return nil, fmt.Errorf("%s did not print credentials", program)
	case found.Secret == "":
		return authn.Anonymous, nil
	case found.Username == "<token>":
		return authn.FromConfig(authn.AuthConfig{IdentityToken: found.Secret}), nil
	}
	return &authn.Basic{Username: found.Username, Password: found.Secret}, nil
}
