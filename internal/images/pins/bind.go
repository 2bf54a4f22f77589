package pins

import (
	"cmp"
	"path"
	"strings"

	"github.com/inquest/inquest/internal/images/pins/recipe"
)

// bindPins finds, for each build, all references to the image that it makes.
//
// CI often pushes to another registry than the Makefile's default. So the image's repository is taken from the files into
// which the package writes its pins, and from the Makefile only if those do not tell.
func (s *survey) bindPins() {
	byRepository := groupBy(s.refs, reference.Repository)
	byFile := groupBy(s.refs, func(r reference) string { return r.file })
	for _, p := range s.packages {
		var stamped []reference
		for _, stamp := range p.stamps {
			for _, name := range s.tree.Glob(stamp.glob) {
				stamped = append(stamped, byFile[name]...)
			}
		}
		for _, b := range p.builds {
			name := path.Base(b.repository)
			nameless := b.repository == "" || !recipe.Known(name)
			if nameless {
				name = path.Base(path.Dir(b.dockerfile))
			}
			repository := cmp.Or(
				soleRepository(stamped, func(r reference) bool { return r.Repository() == b.repository }),
				soleRepository(stamped, func(r reference) bool { return path.Base(r.Path) == name && r.Digest != "" }),
				soleRepository(stamped, func(r reference) bool { return path.Base(r.Path) == name }),
				soleRepository(stamped, func(r reference) bool { return path.Base(r.file) == name+".tag" }),
				soleRepository(stamped, func(r reference) bool { return nameless && len(p.builds) == 1 && r.Digest != "" }),
				b.repository)
			b.pins = byRepository[repository]
		}
	}
	s.findFirstParty()
	for _, ref := range s.refs {
		if s.isPin(ref) {
			s.Checked.Pins++
		}
	}
}

// findFirstParty works out which images the project builds itself, from the accounts that its builds push to.
// If some pins are under the registry that their Makefile names, only those builds count. A pin under another account is
// then an upstream image that a first build has yet to replace.
func (s *survey) findFirstParty() {
	var pinned, asWritten []*build
	for _, p := range s.packages {
		for _, b := range p.builds {
			if len(b.pins) > 0 {
				pinned = append(pinned, b)
			}
			if len(b.pins) > 0 && b.image() == b.repository {
				asWritten = append(asWritten, b)
			}
		}
	}
	if len(asWritten) > 0 {
		pinned = asWritten
	}
	s.firstParty = map[string]bool{}
	for _, b := range pinned {
		if s.firstParty[b.image()] = true; len(s.config.FirstParty) == 0 {
			s.firstParty[owner(b.pins[0])] = true
		}
	}
	for _, prefix := range s.config.FirstParty {
		s.firstParty[strings.TrimSuffix(prefix, "/")] = true
	}
}

// soleRepository returns the repository of the references that fit, or "" if there is none or they disagree.
func soleRepository(refs []reference, fits func(reference) bool) (repository string) {
	for _, ref := range refs {
		if fits(ref) {
			if repository != "" && repository != ref.Repository() {
				return ""
			}
			repository = ref.Repository()
		}
	}
	return repository
}

// owner is the registry and the account, such as ghcr.io/example.
func owner(ref reference) string {
	account, _, _ := strings.Cut(ref.Path, "/")
	if account == "library" {
		return ref.Repository()
	}
	return ref.Registry + "/" + account
}

func (s *survey) isFirstParty(ref reference) bool {
	for name := ref.Repository(); name != "."; name = path.Dir(name) {
		if s.firstParty[name] {
			return true
		}
	}
	return false
}

// isPin reports whether a reference has a digest, or is to one of the project's own images.
func (s *survey) isPin(ref reference) bool { return ref.Digest != "" || s.isFirstParty(ref) }
