package lane

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// A RepositoryName is the same for every clone of a repository that has the same origin, as in github.com/acme/shop.
// A clone with no origin on a network is named for its folder and its first commit, as in shop@4b825dc642cb.
type RepositoryName string

// A Repository is one that a host has a clone of.
type Repository struct {
	Name RepositoryName `json:"name" example:"github.com/acme/shop"`
	Root Commit         `json:"root_commit,omitempty" doc:"Its first commit, by which a clone with no origin on a network is known."`
}

const (
	shortRoot         = 12      // how many digits of its first commit are in a clone's name
	maxRepositoryName = 1 << 10 // bytes
)

var (
	// scpAddress is git's [user@]host:path. A single letter is a drive, and a second colon makes the host a remote helper.
	scpAddress = regexp.MustCompile(`^(?:[^/]*@)?(\[[0-9A-Fa-f:.]+\]|[^/:@\\]{2,}):([^/:@]+(?:/.*)?|/.+)$`)
	localName  = regexp.MustCompile(`^[\pL\pN._-]+(?:@([0-9a-f]{12}))?$`)
	notInName  = regexp.MustCompile(`[^\pL\pN._-]+`)
)

// NameRepository names a clone by the address of its origin, or else by its folder and its first commit, if it has one.
func NameRepository(origin, folder string, root Commit) Repository {
	if name := nameOfAddress(origin); name != "" {
		return Repository{Name: name, Root: root}
	}
	name := notInName.ReplaceAllString(path.Base(strings.ReplaceAll(folder, `\`, "/")), "-")
	if len(root) >= shortRoot {
		name += "@" + string(root[:shortRoot])
	}
	return Repository{Name: RepositoryName(name), Root: root}
}

// nameOfAddress keeps the host and the path, which are all that the ways of reaching one repository have in common.
// It returns nothing for what is not on a network.
func nameOfAddress(address string) RepositoryName {
	address = strings.TrimSpace(address)
	if m := scpAddress.FindStringSubmatch(address); m != nil && !strings.Contains(address, "://") {
		address = "ssh://" + m[1] + "/" + m[2]
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme == "" || u.Scheme == "file" || u.Hostname() == "" {
		return ""
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), ":"+u.Port())
	within := strings.Trim(strings.TrimSuffix(path.Clean("/"+u.Path), ".git"), "/")
	if within == "" {
		return ""
	}
	return RepositoryName(host + (&url.URL{Path: "/" + within}).EscapedPath())
}

// Canonical returns the name that a person means by a name or an address, or nothing if it is neither. It holds no credentials.
func (n RepositoryName) Canonical() RepositoryName {
	switch text := string(n); {
	case localName.MatchString(text):
		return n
	case strings.Contains(text, "://"):
		return nameOfAddress(text)
	case strings.HasPrefix(text, "."):
		return ""
	default:
		return cmp.Or(nameOfAddress(text), nameOfAddress("https://"+text))
	}
}

func (r Repository) local() bool { return localName.MatchString(string(r.Name)) }

// root returns as much of the first commit as a name holds.
func (r Repository) root() string {
	if m := localName.FindStringSubmatch(string(r.Name)); m != nil {
		return m[1]
	}
	return string(r.Root[:min(len(r.Root), shortRoot)])
}

// Is reports whether two clones are of one repository. Forks share their first commit, so that counts only where
// a clone has no origin to go by, or where the origins differ in case alone.
func (r Repository) Is(other Repository) bool {
	related := r.root() != "" && r.root() == other.root()
	return r.Name == other.Name || related && (r.local() || other.local() || strings.EqualFold(string(r.Name), string(other.Name)))
}

// Among returns the clones that are of this repository: those of its very name if there are any, and else all that pass for it.
func (r Repository) Among(clones []Repository) (found []Repository) {
	var alike []Repository
	for _, clone := range clones {
		if clone.Name == r.Name {
			found = append(found, clone)
		} else if r.Is(clone) {
			alike = append(alike, clone)
		}
	}
	if found == nil {
		return alike
	}
	return found
}
