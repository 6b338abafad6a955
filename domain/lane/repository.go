package lane

// A RepositoryName is the same for every clone of a repository that has the same origin, as in github.com/acme/shop.
type RepositoryName string

// A Repository is one that a host has a clone of.
type Repository struct {
	Name RepositoryName `json:"name" example:"github.com/acme/shop"`
	Root Commit         `json:"root_commit,omitempty" doc:"Its first commit, by which a clone with no origin on a network is known."`
}
