package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// drawMatrix has a row for each area that opens onto its commands, and those
// onto their faults. report.js filters the rows.
func (v conformanceView) drawMatrix(p *htmlPage) {
	p.out.WriteString(`<form class="filter" hidden><input type="search" aria-label="Search" placeholder="Search commands and failures">` +
		`<select aria-label="Verdict"><option value="">Every verdict`)
	for _, verdict := range urgency {
		fmt.Fprintf(&p.out, "<option>%s", verdict)
	}
	fmt.Fprintf(&p.out, `</select><output></output></form><div class="matrix" style="--targets:%d"><div class="row"><b>Specs passed</b>`, len(v))
	for _, run := range v {
		fmt.Fprintf(&p.out, "<b>%s</b>", htmlText(run.Target))
	}
	p.out.WriteString("</div>\n")
	v.eachGroup(func(s Spec) string { return s.Area }, func(area string, runs conformanceView) {
		runs.openRow(p, "area", area)
		runs.eachGroup(func(s Spec) string { return s.Command }, func(command string, runs conformanceView) {
			runs.openRow(p, "command", cmp.Or(command, "(no one command)"))
			runs.drawCauses(p)
			p.out.WriteString("</details>\n")
		})
		p.out.WriteString("</details>\n")
	})
	p.out.WriteString(`</div><p class="legend">`)
	for _, verdict := range allVerdicts {
		fmt.Fprintf(&p.out, `<span><i class="%s"></i>%[1]s</span>`, verdict)
	}
	p.out.WriteString("</p>\n")
}

// eachGroup visits the groups of specs in order, each as the runs narrowed to it.
func (v conformanceView) eachGroup(groupOf func(Spec) string, visit func(string, conformanceView)) {
	groups := map[string]conformanceView{}
	for i, run := range v {
		for _, spec := range run.Specs {
			name := groupOf(spec)
			for _, empty := range v[len(groups[name]):] {
				empty.Specs = nil
				groups[name] = append(groups[name], empty)
			}
			groups[name][i].Specs = append(groups[name][i].Specs, spec)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		visit(name, groups[name])
	}
}

func (v conformanceView) openRow(p *htmlPage, class, name string) {
	fmt.Fprintf(&p.out, `<details class="%s"><summary class="row"><span>%s</span>`, class, htmlText(name))
	for _, run := range v {
		counts := run.Counts()
		percent, exactly, _ := strings.Cut(counts.share(), " ")
		fmt.Fprintf(&p.out, `<span title="%s">%s <small>%s</small><span class="bar">`, counts, percent, exactly)
		for _, verdict := range allVerdicts {
			if counts[verdict] > 0 {
				fmt.Fprintf(&p.out, `<i class="%s" style="flex:%d"></i>`, verdict, counts[verdict])
			}
		}
		p.out.WriteString("</span></span>")
	}
	p.out.WriteString("</summary>\n")
}

func (v conformanceView) drawCauses(p *htmlPage) {
	drawn := p.out.Len()
	for _, run := range v {
		// Known failures are faults too, though they fail no run.
		for i := range run.Specs {
			run.Specs[i].Known = false
		}
		for _, cause := range run.causes(urgency...) {
			example, server := cause.example, ""
			if len(v) > 1 {
				server = run.Target + ": "
			}
			fmt.Fprintf(&p.out, `<details class="cause" data-verdict="%s"><summary><i class="%[1]s"></i><b>%[1]s</b> %s</summary>`,
				example.Verdict, htmlText(server+example.Reason))
			if len(example.Repro) > 0 {
				p.preformatted(example.evidence(""))
			}
			p.preformatted(strings.Join(cause.ids, "\n"))
			p.out.WriteString("</details>\n")
		}
	}
	if p.out.Len() == drawn {
		p.paragraph("Every spec passed.")
	}
}
