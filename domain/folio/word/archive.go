package word

import (
	"archive/zip"
	"bytes"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"docket/domain/fault"
)

// The limits of one file.
const (
	MaxSize       = 32 << 20
	maxUnpacked   = 256 << 20 // all of its parts
	maxXML        = 64 << 20  // those that Docket reads
	maxEntries    = 10_000
	maxElements   = 1_500_000
	maxNesting    = 200
	maxParagraphs = 50_000
)

func tooLarge(format string, args ...any) error {
	return fault.New(fault.TooLarge, "too_large", "The Word file "+format+". Divide it into several documents.", args...)
}

func damaged(format string, args ...any) error {
	return fault.InField("file", "is damaged: "+format+"; open it in Word and save it again", args...)
}

// An archive is a file's ZIP package, and those of its parts that have been read.
type archive struct {
	original []byte
	zip      *zip.Reader
	entries  map[string]*zip.File // by their names in lower case
	parts    map[string]*part
	added    map[string]string
	bytes    uint64
	elements int
}

func openArchive(data []byte) (*archive, error) {
	if err := refuseOtherFormats(data); err != nil {
		return nil, err
	}
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged("it is not a whole ZIP package, as a .docx is")
	} else if len(r.File) > maxEntries {
		return nil, tooLarge("has more than %d parts", maxEntries)
	}
	a := &archive{original: data, zip: r, entries: map[string]*zip.File{}, parts: map[string]*part{}, added: map[string]string{}}
	var unpacked uint64
	for _, f := range r.File {
		const encrypted = 1
		name := strings.ToLower(f.Name)
		switch unpacked += min(f.UncompressedSize64, maxUnpacked+1); {
		case unpacked > maxUnpacked:
			return nil, tooLarge("would unpack to more than %d MiB", maxUnpacked>>20)
		case f.Flags&encrypted != 0:
			return nil, errEncrypted
		case a.entries[name] != nil:
			return nil, damaged("it has two parts named %.80q", f.Name)
		}
		a.entries[name] = f
	}
	return a, nil
}

var errEncrypted = fault.InField("file", "is encrypted; remove its password in Word, and save it again")

func refuseOtherFormats(data []byte) error {
	begins := func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }
	const compound = "\xd0\xcf\x11\xe0"
	switch {
	case len(data) == 0:
		return fault.InField("file", "is empty")
	case len(data) > MaxSize:
		return tooLarge("is larger than %d MiB", MaxSize>>20)
	case begins(compound) && bytes.Contains(data, []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e")):
		return errEncrypted
	case begins(compound):
		return fault.InField("file", "is in Word's old .doc format; save it as .docx")
	case begins("%PDF"):
		return fault.InField("file", "is a PDF; ask for the Word file, or open it in Word and save it as .docx")
	case begins(`{\rtf`):
		return fault.InField("file", "is in Rich Text Format (RTF); save it as .docx")
	case bytes.Contains(data[:min(len(data), 128)], []byte("application/vnd.oasis.opendocument")):
		return fault.InField("file", "is an OpenDocument file; save it as .docx")
	}
	return nil
}

// part reads one, or returns nil if the package lacks it.
func (a *archive) part(name string) (*part, error) {
	name = strings.ToLower(name)
	entry := a.entries[name]
	if entry == nil || a.parts[name] != nil {
		return a.parts[name], nil
	} else if a.bytes += entry.UncompressedSize64; a.bytes > maxXML {
		return nil, tooLarge("would unpack to more than %d MiB of XML", maxXML>>20)
	}
	var content strings.Builder
	content.Grow(int(entry.UncompressedSize64))
	r, err := entry.Open()
	if err == nil {
		_, err = io.Copy(&content, r) // which stops at the size that was declared
	}
	if err != nil {
		return nil, damaged("%.80q cannot be unpacked", entry.Name)
	}
	a.parts[name], err = parse(entry.Name, content.String(), &a.elements)
	return a.parts[name], err
}

func relationshipsOf(name string) string {
	return path.Join(path.Dir(name), "_rels", strings.TrimPrefix(path.Base(name), ".")+".rels")
}

// related reads the parts that one refers to in some ways, such as "footnotes". The package itself has the name "".
func (a *archive) related(from string, ways ...string) (parts []*part, _ error) {
	relationships, err := a.part(relationshipsOf(from))
	if relationships == nil {
		return nil, err
	}
	for _, r := range relationships.root.kids {
		if target := r.attr("Target"); slices.Contains(ways, path.Base(r.attr("Type"))) {
			if !path.IsAbs(target) {
				target = path.Join(path.Dir(from), target)
			}
			if p, err := a.part(strings.TrimPrefix(target, "/")); err != nil {
				return nil, err
			} else if p != nil && !slices.Contains(parts, p) {
				parts = append(parts, p)
			}
		}
	}
	return parts, nil
}

// write packs the file with its parts' edits. Any other part is copied as it was compressed.
func (a *archive) write() ([]byte, error) {
	if !slices.ContainsFunc(slices.Collect(maps.Values(a.parts)), (*part).edited) {
		return a.original, nil
	}
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range a.zip.File {
		var err error
		if p := a.parts[strings.ToLower(f.Name)]; p != nil && p.edited() {
			err = pack(w, f.Name, p.spliced())
		} else if !strings.HasSuffix(f.Name, "/") {
			err = w.Copy(f)
		} else {
			_, err = w.Create(f.Name)
		}
		if err != nil {
			return nil, damaged("%.80q cannot be copied", f.Name)
		}
	}
	return finish(w, &out, a.added)
}

func finish(w *zip.Writer, out *bytes.Buffer, parts map[string]string) ([]byte, error) {
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if err := pack(w, name, parts[name]); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}

func pack(w *zip.Writer, name, content string) error {
	const january1980 = 1<<5 | 1
	entry, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, ModifiedDate: january1980}) //nolint:staticcheck // Modified would add a field that Word does not write
	if err == nil {
		_, err = io.WriteString(entry, content)
	}
	return err
}
