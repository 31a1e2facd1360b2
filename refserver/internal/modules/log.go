package modules

import "C"

import "log/slog"

//export writeLog
func writeLog(library libraryRef, levelName, text cText, length uintptr) {
	const longest = 1024
	level := slog.LevelDebug
	switch levelName.String() {
	case "notice":
		level = slog.LevelInfo
	case "warning":
		level = slog.LevelWarn
	}
	m := library.module()
	server := m.host.server
	server.Log.Log(server.Context(), level, "a module says", "module", m.name, "text", string(text.view(min(length, longest))))
}

//export reportLacking
func reportLacking(library libraryRef, name cText) {
	m := library.module()
	m.host.server.Log.Error("a module called a function that this server lacks", "module", m.name, "function", name.String())
}
