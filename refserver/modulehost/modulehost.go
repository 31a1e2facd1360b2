// Package modulehost lets a reference server load Redis modules:
//
//	server := refserver.TestWith(t, refserver.Options{
//		Modules: modulehost.New,
//		Args:    []string{"--loadmodule", "/path/to/greeter.so"},
//	})
//
// It is apart from package refserver because it uses cgo.
package modulehost

import "github.com/respgauge/respgauge/refserver/internal/modules"

// New is a refserver.ModuleHost. In a build without cgo, it refuses each module and says why.
var New = modules.New
