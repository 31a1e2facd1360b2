package respgauge_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Another module could not spell such a signature, and so could not make the call.
func TestNoExportedDeclarationNamesAnInternalPackage(t *testing.T) {
	for _, dir := range []string{".", "suites", "bench", "check", "reports", "refserver", "refserver/modulehost", "fixtures", "fixtures/modules"} {
		names, _ := filepath.Glob(filepath.Join(dir, "*.go"))
		if len(names) == 0 {
			t.Errorf("%s has no Go files", dir)
		}
		for _, name := range names {
			if !strings.HasSuffix(name, "_test.go") {
				checkExports(t, name)
			}
		}
	}
}

func checkExports(t *testing.T, name string) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	internal := map[string]bool{}
	for _, spec := range file.Imports {
		if imported, _ := strconv.Unquote(spec.Path.Value); strings.Contains(imported, "/internal/") && spec.Name != nil {
			internal[spec.Name.Name] = true
		} else if strings.Contains(imported, "/internal/") {
			internal[path.Base(imported)] = true
		}
	}
	ast.FileExports(file)
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			node.Body = nil
			return node.Recv == nil || hasExportedName(node.Recv.List[0].Type)
		case *ast.ValueSpec:
			node.Values = nil
		case *ast.SelectorExpr:
			if from, isName := node.X.(*ast.Ident); isName && internal[from.Name] {
				t.Errorf("%s names %s.%s", positions.Position(node.Pos()), from.Name, node.Sel.Name)
			}
		}
		return true
	})
}

func hasExportedName(receiver ast.Expr) bool {
	if pointer, isPointer := receiver.(*ast.StarExpr); isPointer {
		receiver = pointer.X
	}
	name, isName := receiver.(*ast.Ident)
	return isName && name.IsExported()
}
