package refserver

import (
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapStartupPages takes the program's code out of its resident memory. Starting has touched the code of every
// tool in the binary, some 20 MB that a server never runs again. What it does run comes back from the page cache.
func unmapStartupPages() {
	program, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps")
	// Only a mapping without private copies of its pages can be read again from the file.
	readOnly := regexp.MustCompile(`(?ms)^(\w+)-(\w+) r-.p [^\n]* ` + regexp.QuoteMeta(strings.ToValidUTF8(program, "")) + `$.*?^Anonymous: +(\d+)`)
	for _, mapping := range readOnly.FindAllStringSubmatch(string(mappings), -1) {
		start, _ := strconv.ParseUint(mapping[1], 16, 64)
		end, _ := strconv.ParseUint(mapping[2], 16, 64)
		if mapping[3] == "0" {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, uintptr(start), uintptr(end-start), unix.MADV_DONTNEED) // At worst they stay.
		}
	}
}
