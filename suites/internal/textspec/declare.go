package textspec

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// Declare adds the cases of embedded files to the suite. A file is named for its area, and
// each case starts with "# SUBJECT: rule". It is read only when the specs are asked for.
func Declare(files fs.FS, pattern string) bool {
	for _, name := range lo.Must(fs.Glob(files, pattern)) {
		describe := spec.Area(strings.TrimSuffix(path.Base(name), path.Ext(name)))
		// Git may have checked the file out with the line ends of Windows.
		text := strings.ReplaceAll(string(lo.Must(fs.ReadFile(files, name))), "\r\n", "\n")
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			subject, _, _ := strings.Cut(strings.TrimPrefix(paragraph, "# "), ": ")
			describe(subject, func() {
				for _, c := range lo.Must(Parse(name+", "+subject, paragraph)).cases {
					rule := strings.TrimPrefix(c.title, subject+": ")
					spec.It(rule, func(client *spec.Client) { newPlayer(c, client, false).play() }, c.traits()...)
				}
			})
		}
	}
	return true
}

func (c *textCase) traits() []spec.Trait {
	traits := []spec.Trait{spec.Label(c.labels...)}
	if c.only.profiles != 0 {
		traits = append(traits, spec.Only(c.only.profiles))
	}
	if c.only.protocol != 0 {
		traits = append(traits, func(s *spec.Spec) { s.Protocol = c.only.protocol })
	}
	return traits
}

// Specs returns the specs that judge a server by the cases.
func (f *Folder) Specs() []spec.Spec {
	return f.declare(func(c *textCase, client *spec.Client) { newPlayer(c, client, true).play() })
}

func (f *Folder) declare(body func(*textCase, *spec.Client)) (specs []spec.Spec) {
	uses := map[string]int{}
	for _, file := range f.files {
		for _, c := range file.cases {
			declared := c.describe(file.area)
			id := declared.ID
			for uses[declared.ID] > 0 {
				uses[id]++
				declared.ID = fmt.Sprint(id, "-", uses[id])
			}
			uses[declared.ID]++
			specs = append(specs, declared.With(func(client *spec.Client) { body(c, client) }, c.traits()...)...)
		}
	}
	return specs
}

// describe names a user's case. Its subject is a command only if its title starts with one and a colon.
func (c *textCase) describe(area string) spec.Spec {
	subject, rule, _ := strings.Cut(c.title, ": ")
	if name := catalog.Spell(nameOf(strings.Fields(subject))); name != "" && rule != "" && strings.EqualFold(name, subject) {
		return spec.Spec{ID: area + "/" + idPart(name) + "/" + idPart(rule), Area: area, Subject: name, Rule: rule}
	}
	return spec.Spec{ID: area + "/" + idPart(c.title), Area: area, Subject: "the case at " + c.file.place(c.line), Rule: c.title}
}

var notInID = regexp.MustCompile(`[^a-z0-9]+`)

// idPart keeps the ASCII letters and digits of a text. One that has none, or a great many, gets its checksum.
func idPart(text string) string {
	const longest = 100
	part := strings.Trim(notInID.ReplaceAllString(strings.ToLower(strings.ReplaceAll(text, "'", "")), "-"), "-")
	if part == "" || len(part) > longest {
		return fmt.Sprintf("%.*s%08x", longest, part, crc32.ChecksumIEEE([]byte(text)))
	}
	return part
}
