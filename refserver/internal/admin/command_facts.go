package admin

import (
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func statusSet(r *engine.Reply, words []string) {
	r.Set(len(words))
	for _, word := range words {
		_ = r.Status(word)
	}
}

// describeCommand writes one element of COMMAND INFO.
func describeCommand(r *engine.Reply, command *engine.Command) {
	r.Array(10)
	_ = r.Text(command.Name)
	_ = r.Count(command.Arity)
	statusSet(r, command.Flags)
	_ = r.Count(command.FirstKey)
	_ = r.Count(command.LastKey)
	_ = r.Count(command.KeyStep)
	statusSet(r, command.Categories)
	r.Set(len(command.Tips))
	for _, tip := range command.Tips {
		_ = r.Text(tip)
	}
	r.Set(len(command.KeySpecs))
	for _, spec := range command.KeySpecs {
		r.Map(3)
		statusSet(r.Field("flags"), spec.Flags)
		describeBegin(r.Field("begin_search"), spec)
		describeFind(r.Field("find_keys"), spec)
	}
	children := command.Children()
	if len(children) == 0 {
		r.Set(0)
		return
	}
	r.Array(len(children))
	for _, child := range children {
		describeCommand(r, child)
	}
}

func describeBegin(r *engine.Reply, spec catalog.KeySpec) {
	r.Map(2)
	_ = r.Field("type").Text(spec.Begin)
	switch r.Field("spec"); spec.Begin {
	case "index":
		r.Map(1)
		_ = r.Field("index").Count(spec.Index)
	case "keyword":
		r.Map(2)
		_ = r.Field("keyword").Text(spec.Keyword)
		_ = r.Field("startfrom").Count(spec.StartFrom)
	default:
		r.Map(0)
	}
}

func describeFind(r *engine.Reply, spec catalog.KeySpec) {
	r.Map(2)
	_ = r.Field("type").Text(spec.Find)
	switch r.Field("spec"); spec.Find {
	case "range":
		r.Map(3)
		_ = r.Field("lastkey").Count(spec.LastKey)
		_ = r.Field("keystep").Count(spec.KeyStep)
		_ = r.Field("limit").Count(spec.Limit)
	case "keynum":
		r.Map(3)
		_ = r.Field("keynumidx").Count(spec.KeyNumIndex)
		_ = r.Field("firstkey").Count(spec.FirstKey)
		_ = r.Field("keystep").Count(spec.KeyStep)
	default:
		r.Map(0)
	}
}

// sparseMap writes a map whose empty fields are left out.
type sparseMap struct {
	reply       *engine.Reply
	mark, pairs int
}

func openMap(r *engine.Reply) *sparseMap {
	return &sparseMap{reply: r, mark: r.Mark()}
}

func (m *sparseMap) field(name string) *engine.Reply {
	m.pairs++
	return m.reply.Field(name)
}

func (m *sparseMap) text(name, value string) {
	if value != "" {
		_ = m.field(name).Text(value)
	}
}

func (m *sparseMap) flags(name string, flags []string) {
	if len(flags) > 0 {
		statusSet(m.field(name), flags)
	}
}

func (m *sparseMap) close() {
	_ = m.reply.Enclose(m.mark, resp.Map, m.pairs)
}

// documentCommands writes COMMAND DOCS, which here has the grammar and no prose.
func documentCommands(r *engine.Reply, commands []*engine.Command) {
	r.Map(len(commands))
	for _, command := range commands {
		doc := openMap(r.Field(command.Name))
		doc.text("since", command.Since)
		doc.text("group", command.Group)
		doc.text("module", command.Module)
		doc.flags("doc_flags", command.DocFlags)
		if len(command.Arguments) > 0 {
			documentArguments(doc.field("arguments"), command.Arguments)
		}
		if children := command.Children(); len(children) > 0 {
			documentCommands(doc.field("subcommands"), children)
		}
		doc.close()
	}
}

func documentArguments(r *engine.Reply, arguments []catalog.Argument) {
	r.Array(len(arguments))
	for _, argument := range arguments {
		doc := openMap(r)
		doc.text("name", argument.Name)
		doc.text("type", argument.Type)
		if len(argument.Arguments) == 0 {
			doc.text("display_text", argument.Name)
		}
		if argument.Type == "key" {
			_ = doc.field("key_spec_index").Count(argument.KeySpec)
		}
		doc.text("token", argument.Token)
		doc.text("since", argument.Since)
		doc.flags("flags", argumentFlags(argument))
		if len(argument.Arguments) > 0 {
			documentArguments(doc.field("arguments"), argument.Arguments)
		}
		doc.close()
	}
}

func argumentFlags(argument catalog.Argument) (flags []string) {
	if argument.Optional {
		flags = append(flags, "optional")
	}
	if argument.Multiple {
		flags = append(flags, "multiple")
	}
	if argument.MultipleToken {
		flags = append(flags, "multiple_token")
	}
	return flags
}
