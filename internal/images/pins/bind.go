package pins

import (
	"cmp"
	"path"
	"strings"

	"github.com/inquest/inquest/internal/images/pins/recipe"
)

// bindPins finds the references to what each build makes, wherever they are. CI often builds under another
// registry than the Makefile's default, so the files that the package stamps have the first say.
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

// findFirstParty takes the accounts that the builds push to. If the Makefiles' registry is the real one, a pin under
// another account is an upstream image that the first build has yet to replace.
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

func (s *survey) isPin(ref reference) bool { return ref.Digest != "" || s.isFirstParty(ref) }
