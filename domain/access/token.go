package access

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"time"

	"docket/domain/event"
	"docket/domain/fault"
)

// Tokens is the category of tokens' streams.
var Tokens = event.NewCategory("token", event.On(event.SettingsTopic),
	event.Of(TokenIssued{Hash: HashToken("example")}, func(e TokenIssued, name event.Namer) string {
		return "Issued a token to " + name(e.Holder.ID)
	}),
	event.Of(LinkRedeemed{Hash: HashToken("example")}, "Signed in with a link"),
	event.Of(TokenRevoked{}, "Revoked the token"),
)

// A TokenID identifies a token without revealing it.
type TokenID string

// A TokenHash is all that Docket keeps of a token.
type TokenHash string

// HashToken needs no salt or stretching, as a token is random and long.
func HashToken(secret string) TokenHash {
	sum := sha256.Sum256([]byte(secret))
	return TokenHash(hex.EncodeToString(sum[:]))
}

// A Holder is who a token authenticates.
type Holder struct {
	ID   string    `json:"id"`
	Kind ActorKind `json:"kind" enum:"person,bot,host"`
	// Person is the holder or, for a bot or a host, its owner, whose rights bound its own.
	Person PersonID `json:"person_id"`
}

// TokenIssued gives a person, a bot or a host a way to authenticate.
type TokenIssued struct {
	ID TokenID `json:"token_id"`
	TokenTerms
	Holder  Holder    `json:"holder"`
	Hash    TokenHash `json:"hash"`
	Purpose Purpose   `json:"purpose,omitempty" enum:"link,session"`
}

// TokenTerms are what a token is asked for with.
type TokenTerms struct {
	Name     string    `json:"name,omitempty" doc:"A reminder of what it is for." example:"laptop"`
	Expires  time.Time `json:"expires_at,omitzero" doc:"By default, never."`
	ReadOnly bool      `json:"read_only,omitzero" doc:"It can issue no command."`
}

// A Purpose sets apart the tokens that are not for the API's own clients.
type Purpose string

// The purposes.
const (
	// Link can do one thing, once: become a session.
	Link Purpose = "link"
	// Session is what a browser's cookie holds.
	Session Purpose = "session"
)

// How long a link waits to be used, and a session lasts.
const (
	LinkLife    = 24 * time.Hour
	SessionLife = 14 * 24 * time.Hour
)

// LinkRedeemed turns a link into a session, under a new secret.
type LinkRedeemed struct {
	Hash    TokenHash `json:"hash"`
	Expires time.Time `json:"expires_at"`
}

// TokenRevoked ends a token for good.
type TokenRevoked struct{}

func (TokenIssued) EventType() string  { return "token.issued" }
func (LinkRedeemed) EventType() string { return "token.redeemed" }
func (TokenRevoked) EventType() string { return "token.revoked" }

// Audience implements Founding.
func (e TokenIssued) Audience() Audience {
	return Audience{Resource: string(e.ID), Reach: ReachOwner, Owner: e.Holder.Person}
}

// A Token is one credential.
type Token struct {
	TokenIssued
	revoked bool
}

// Evolve implements event.State.
func (t *Token) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case TokenIssued:
		t.TokenIssued = e
	case LinkRedeemed:
		t.Purpose, t.Hash, t.Expires = Session, e.Hash, e.Expires
	case TokenRevoked:
		t.revoked = true
	}
}

// IssueToken records a token for a holder that the caller has been found to answer for.
func IssueToken(by Principal, t TokenIssued, now time.Time) ([]event.Event, error) {
	var c fault.Check
	c.OptionalLine("name", t.Name)
	switch bounded := !by.Bound().IsZero(); {
	case bounded && t.Purpose == Link:
		return nil, fault.Denied("A token that expires cannot make a sign-in link. It can sign in itself.")
	case bounded && (t.Expires.IsZero() || t.Expires.After(by.Expires)):
		c.Fail("expires_at", "must be no later than your own token's, %s", by.Expires.Format(time.RFC3339))
	case !t.Expires.IsZero() && !t.Expires.After(now):
		c.Fail("expires_at", "has passed")
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	return []event.Event{t}, nil
}

// Bound returns the time that no token issued by the principal may outlast, if there is one. A token that was made
// to expire cannot buy itself more time. A session can, as it stands for its person being there.
func (p Principal) Bound() (bound time.Time) {
	if p.Purpose == "" {
		bound = p.Expires
	}
	return bound
}

// ErrLinkSpent refuses a link that is used, revoked or old.
var ErrLinkSpent = fault.New(fault.Unauthenticated, "unauthenticated",
	"This sign-in link has been used, or has expired. `docket sign-in` prints a new one, or sign in with a token.")

// Redeem uses a link up.
func (t *Token) Redeem(link, session TokenHash, now time.Time) ([]event.Event, error) {
	if t.Purpose != Link || t.Hash != link || t.revoked || !now.Before(t.Expires) {
		return nil, ErrLinkSpent
	}
	return []event.Event{LinkRedeemed{Hash: session, Expires: now.Add(SessionLife)}}, nil
}

// Revoke is for the token's person and for admins.
func (t *Token) Revoke(by Principal) ([]event.Event, error) {
	if t.ID == "" || !by.Sees(t.Audience()) {
		return nil, fault.NotFound("token")
	}
	if t.revoked {
		return nil, nil
	}
	return []event.Event{TokenRevoked{}}, nil
}

// TokenPrefix begins every token that Docket makes.
const TokenPrefix = "dkt_"

// StruckToken stands where a token was.
const StruckToken = "[Docket token removed]"

// ErrSecretInText keeps a token out of the log, where it would reach every reader, model and webhook, for good.
var ErrSecretInText = fault.New(fault.Invalid, "secret_in_text",
	"The text holds a live Docket token, so it was not stored. Take the token out and try again. Docket's tokens begin with "+TokenPrefix+".")

// tokenShape allows for the backslashes with which Markdown, and then JSON, escape an underscore.
var tokenShape = regexp.MustCompile(`dkt\\*_[A-Z2-7]{26}`)

// StrikeTokens replaces whatever has the shape of a token, in plain text or in JSON, if it is one to strike.
func StrikeTokens(text []byte, strike func(secret string) bool) []byte {
	if !bytes.Contains(text, []byte("dkt")) {
		return text
	}
	return tokenShape.ReplaceAllFunc(text, func(match []byte) []byte {
		if _, random, _ := bytes.Cut(match, []byte("_")); strike(TokenPrefix + string(random)) {
			return []byte(StruckToken)
		}
		return match
	})
}
