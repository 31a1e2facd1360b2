package admin

import (
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// describeCommand writes one element of COMMAND INFO.
func describeCommand(r *engine.Reply, command *engine.Command) {
	r.Array(10)
	r.Text(command.Name)
	r.Count(command.Arity)
	r.StatusSet(command.Flags...)
	r.Count(command.FirstKey)
	r.Count(command.LastKey)
	r.Count(command.KeyStep)
	r.StatusSet(command.Categories...)
	r.TextSet(command.Tips...)
	r.Set(len(command.KeySpecs))
	for _, spec := range command.KeySpecs {
		r.Map(3)
		r.Field("flags").StatusSet(spec.Flags...)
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
	r.Field("type").Text(spec.Begin)
	switch r.Field("spec"); spec.Begin {
	case "index":
		r.Map(1)
		r.Field("index").Count(spec.Index)
	case "keyword":
		r.Map(2)
		r.Field("keyword").Text(spec.Keyword)
		r.Field("startfrom").Count(spec.StartFrom)
	default:
		r.Map(0)
	}
}

func describeFind(r *engine.Reply, spec catalog.KeySpec) {
	r.Map(2)
	r.Field("type").Text(spec.Find)
	switch r.Field("spec"); spec.Find {
	case "range":
		r.Map(3)
		r.Field("lastkey").Count(spec.LastKey)
		r.Field("keystep").Count(spec.KeyStep)
		r.Field("limit").Count(spec.Limit)
	case "keynum":
		r.Map(3)
		r.Field("keynumidx").Count(spec.KeyNumIndex)
		r.Field("firstkey").Count(spec.FirstKey)
		r.Field("keystep").Count(spec.KeyStep)
	default:
		r.Map(0)
	}
}

// documentation is a map of COMMAND DOCS, whose empty fields are left out.
type documentation struct{ *engine.Fields }

func (d documentation) text(name, value string) {
	if value != "" {
		d.Field(name).Text(value)
	}
}

func (d documentation) flags(name string, flags []string) {
	if len(flags) > 0 {
		d.Field(name).StatusSet(flags...)
	}
}

// documentCommands writes COMMAND DOCS, which here has the grammar and no prose.
func documentCommands(r *engine.Reply, commands []*engine.Command) {
	r.Map(len(commands))
	for _, command := range commands {
		doc := documentation{r.Field(command.Name).OpenMap()}
		doc.text("since", command.Since)
		doc.text("group", command.Group)
		doc.text("module", command.Module)
		doc.flags("doc_flags", command.DocFlags)
		if len(command.Arguments) > 0 {
			documentArguments(doc.Field("arguments"), command.Arguments)
		}
		if children := command.Children(); len(children) > 0 {
			documentCommands(doc.Field("subcommands"), children)
		}
		doc.Close()
	}
}

func documentArguments(r *engine.Reply, arguments []catalog.Argument) {
	r.Array(len(arguments))
	for _, argument := range arguments {
		doc := documentation{r.OpenMap()}
		doc.text("name", argument.Name)
		doc.text("type", argument.Type)
		if len(argument.Arguments) == 0 {
			doc.text("display_text", argument.Name)
		}
		if argument.Type == "key" {
			doc.Field("key_spec_index").Count(argument.KeySpec)
		}
		doc.text("token", argument.Token)
		doc.text("since", argument.Since)
		doc.flags("flags", argumentFlags(argument))
		if len(argument.Arguments) > 0 {
			documentArguments(doc.Field("arguments"), argument.Arguments)
		}
		doc.Close()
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
