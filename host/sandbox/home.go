package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Home is a folder in which a program keeps its user's settings. A lane gets its own, with only what is named here.
type Home struct {
	// Folder is where it is in the user's home, unless Variable says otherwise.
	Folder, Variable string
	// Read are patterns for what the lane may read in it.
	Read []string
	// Copy are files that the program rewrites. Its changes end with the lane.
	Copy []string
	// SignIn is a JSON file of credentials. It is copied too, but tokens that the program renews are kept.
	SignIn string
}

// A home is one command's private home and temporary folder.
type home struct {
	root     *os.Root // the lane can make links in it, which must not lead the host out
	temp     string
	user     string // the user's own
	cache    string
	env      map[string]string
	borrowed []string // what it has links to
	signIns  []*signIn
}

func (p Policy) newHome(c Command) (_ *home, err error) {
	h := &home{env: map[string]string{}}
	for _, variable := range c.Env {
		name, value, _ := strings.Cut(variable, "=")
		h.env[name] = value
	}
	h.user = cmp.Or(h.env["HOME"], expand("~/"))
	// New names, as an earlier round may have left anything in the scratch folder.
	folder, err := os.MkdirTemp(p.Scratch, "home")
	if err != nil {
		return nil, err
	}
	if h.temp, err = os.MkdirTemp(p.Scratch, "t"); err != nil {
		return nil, err
	}
	if h.root, err = os.OpenRoot(folder); err != nil {
		return nil, err
	}
	if err := h.furnish(p, c.Homes); err != nil {
		h.remove()
		return nil, err
	}
	h.env["HOME"], h.env["TMPDIR"] = folder, h.temp
	// Java heeds neither.
	h.add("JAVA_TOOL_OPTIONS", fmt.Sprintf(`-Duser.home="%s" -Djava.io.tmpdir="%s" -XX:-UsePerfData`, folder, h.temp))
	return h, nil
}

func (h *home) furnish(p Policy, homes []Home) error {
	errs := []error{h.shareCaches(p), h.copyRegistries(p)}
	for _, program := range homes {
		errs = append(errs, h.settle(program))
	}
	for _, program := range homes {
		delete(h.env, program.Variable)
	}
	for _, name := range toolchains {
		errs = append(errs, h.borrow(filepath.Join(h.user, name), name))
	}
	for _, path := range slices.Concat(p.Read, p.Write) {
		if name, err := filepath.Rel(expand("~/"), expand(path)); err == nil && filepath.IsLocal(name) {
			errs = append(errs, h.link(expand(path), name))
		}
	}
	return errors.Join(errs...)
}

func (h *home) settle(program Home) error {
	from := cmp.Or(h.env[program.Variable], filepath.Join(h.user, program.Folder))
	errs := []error{h.root.MkdirAll(program.Folder, 0o700)}
	for _, pattern := range program.Read {
		names, _ := fs.Glob(os.DirFS(from), pattern)
		for _, name := range names {
			errs = append(errs, h.borrow(filepath.Join(from, name), filepath.Join(program.Folder, name)))
		}
	}
	for _, name := range program.Copy {
		if content, err := os.ReadFile(filepath.Join(from, name)); err == nil {
			errs = append(errs, h.write(filepath.Join(program.Folder, name), content))
		}
	}
	if program.SignIn != "" {
		s := &signIn{user: resolve(filepath.Join(from, program.SignIn)), lane: filepath.Join(program.Folder, program.SignIn)}
		h.signIns, errs = append(h.signIns, s), append(errs, s.sync(h))
	}
	return errors.Join(errs...)
}

var npmRegistry = regexp.MustCompile(`(?m)^(@[\w.-]+:)?registry\s*=[^@\n]*$`)

// copyRegistries tells npm where its packages came from, and leaves out the tokens with which it could publish some.
func (h *home) copyRegistries(p Policy) error {
	path := filepath.Join(h.user, ".npmrc")
	settings, _ := os.ReadFile(path)
	lines := npmRegistry.FindAllString(string(settings), -1)
	if lines == nil || slices.Contains(resolveAll(p.Read), resolve(path)) {
		return nil
	}
	return h.write(".npmrc", []byte(strings.Join(lines, "\n")+"\n"))
}

// borrow lets the lane read something of the user's, under a name in its own home.
func (h *home) borrow(path, name string) error {
	h.borrowed = append(h.borrowed, path)
	return h.link(path, name)
}

// link does nothing if there is no such path, or if the name or a folder above it is taken.
func (h *home) link(path, name string) error {
	if _, err := h.root.Lstat(name); !errors.Is(err, fs.ErrNotExist) || !exists(path) {
		return nil
	}
	if err := h.root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return h.root.Symlink(path, name)
}

func (h *home) write(name string, content []byte) error {
	if err := h.root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return put(h.root, name, content, 0o600)
}

// add appends to a variable's options.
func (h *home) add(variable, options string) {
	h.env[variable] = strings.TrimSpace(h.env[variable] + " " + options)
}

func (h *home) remove() {
	_, _, _ = h.root.Close(), RemoveAll(h.root.Name()), RemoveAll(h.temp) // what is left goes with the scratch folder
}
