package process

import (
	"fmt"
	"os"
	"strings"
)

// Memory is the resident memory of one process, in bytes.
type Memory struct{ Now, Peak int64 }

// Memory asks Linux. It leaves out the server's child processes.
func (s *Server) Memory() (Memory, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	if err != nil {
		return Memory{}, err
	}
	return parseStatus(string(status))
}

func parseStatus(status string) (m Memory, err error) {
	for label, bytes := range map[string]*int64{"VmRSS:": &m.Now, "VmHWM:": &m.Peak} {
		_, rest, _ := strings.Cut(status, "\n"+label)
		if _, err := fmt.Sscanf(rest, "%d kB", bytes); err != nil {
			return Memory{}, fmt.Errorf("reading %s of a process: %w", label, err)
		}
		*bytes *= 1024
	}
	return m, nil
}
