package locate

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"k8s.io/client-go/tools/clientcmd"
)

// This file reads, in Linux's /proc, which kubeconfigs the test's own processes use.

const (
	// scanInterval is about as long as the shortest kubectl runs.
	scanInterval = 50 * time.Millisecond
	// Listing /proc is costly. So a scan looks only at the process IDs that were given out since the last, unless there
	// are more than maxNewIDs. Every scansPerListing it lists all the same, to forget the processes that have ended.
	maxNewIDs, scansPerListing = 256, 40
	// A process is read again after 1, 2, 4 and more scans, up to maxRereadScans, since it may have called exec.
	maxRereadScans = 64
)

// processes watches the descendants of one process.
type processes struct {
	root, self    int
	network       string
	load          *os.File
	known         map[int]*process
	scans, lastID int
	// reported holds the kubeconfigs that were returned since the last listing. Most processes of a test use the same one.
	reported [][]string
}

type process struct {
	isOfTheTest bool
	// due is the number of the scan at which the process is next read. wait is the present interval, in scans.
	due, wait   int
	commandLine string
}

// WatchProcesses sends the files of each kubeconfig that a descendant of root uses, until ctx ends. If root is another
// process, this one and its children are left out. It returns at once on a system that has no /proc.
func WatchProcesses(ctx context.Context, root int, used chan<- []string) {
	load, err := os.Open("/proc/loadavg")
	if err != nil {
		return
	}
	defer func() { _ = load.Close() }()
	p := &processes{root: root, self: os.Getpid(), load: load, known: map[int]*process{}}
	p.network, _ = os.Readlink(procPath(p.self, "ns/net"))
	repeat(ctx, scanInterval, func() {
		for _, files := range p.scan() {
			select {
			case used <- files:
			case <-ctx.Done():
			}
		}
	})
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// readProc is os.ReadFile in four system calls, where that makes ten.
func readProc(pid int, name string) ([]byte, error) {
	file, err := syscall.Open(procPath(pid, name), syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = syscall.Close(file) }()
	var text []byte
	var block [4096]byte
	for {
		n, err := syscall.Read(file, block[:])
		if n <= 0 {
			return text, err
		}
		text = append(text, block[:n]...)
	}
}

// scan returns the files of each kubeconfig that a new process uses.
func (p *processes) scan() (kubeconfigs [][]string) {
	// The line ends with the last process ID that was given out.
	var line [128]byte
	n, _ := p.load.ReadAt(line[:], 0) // without it, the listings still find a process
	load := line[:n]
	previous := p.lastID
	p.lastID, _ = strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	if created := p.lastID - previous; created < 0 || created > maxNewIDs || p.scans%scansPerListing == 0 {
		p.listAll()
	} else {
		for pid := previous + 1; pid <= p.lastID; pid++ {
			delete(p.known, pid)
			p.lookUp(pid)
		}
	}
	p.scans++
	for pid, known := range p.known {
		if known.isOfTheTest && known.due <= p.scans {
			known.wait = min(max(1, 2*known.wait), maxRereadScans)
			known.due = p.scans + known.wait
			kubeconfigs = append(kubeconfigs, p.read(pid, known)...)
		}
	}
	return kubeconfigs
}

func (p *processes) listAll() {
	folder, err := os.Open("/proc")
	if err != nil {
		return
	}
	defer func() { _ = folder.Close() }()
	names, _ := folder.Readdirnames(0) // what is missed is found by the next listing
	living := make(map[int]*process, len(names))
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			living[pid] = p.lookUp(pid)
		}
	}
	p.known, p.reported = living, nil
}

// lookUp decides whether a process is the test's, and caches the answer so that it holds after the parent has ended.
func (p *processes) lookUp(pid int) *process {
	if known := p.known[pid]; known != nil {
		return known
	}
	found := &process{}
	p.known[pid] = found
	if pid != p.self && pid != p.root {
		parent := parentOf(pid)
		if parent == 0 {
			delete(p.known, pid) // it may not be in /proc yet
		}
		found.isOfTheTest = parent == p.root || parent > 0 && p.lookUp(parent).isOfTheTest
	}
	return found
}

// parentOf is 0 if the process has no parent, or has ended.
func parentOf(pid int) int {
	stat, _ := readProc(pid, "stat")
	// The line is "PID (NAME) STATE PARENT ...", and the name may hold spaces and brackets.
	var state string
	var parent int
	_, _ = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent) // parent stays 0 if there is no line
	return parent
}

func (p *processes) read(pid int, known *process) (kubeconfigs [][]string) {
	commandLine, err := readProc(pid, "cmdline")
	if err != nil {
		delete(p.known, pid)
		return nil
	}
	if string(commandLine) == known.commandLine {
		return nil
	}
	environment, _ := readProc(pid, "environ")
	folder, err := os.Readlink(procPath(pid, "cwd"))
	// In another network namespace, an address such as 127.0.0.1:6443 leads to another server.
	if network, _ := os.Readlink(procPath(pid, "ns/net")); err != nil || network != p.network {
		return nil
	}
	if len(environment) > 0 { // it is empty for a moment while a program starts
		known.commandLine = string(commandLine)
	}
	for _, files := range kubeconfigsOf(strings.Split(string(commandLine), "\x00"), strings.Split(string(environment), "\x00")) {
		files = absolute(files, folder)
		isReported := slices.ContainsFunc(p.reported, func(other []string) bool { return slices.Equal(other, files) })
		if len(files) > 0 && !isReported {
			kubeconfigs, p.reported = append(kubeconfigs, files), append(p.reported, files)
		}
	}
	return kubeconfigs
}

// kubeconfigsOf returns the kubeconfig of a process's environment, and that of each flag such as --kubeconfig or -e2e.kubeconfig.
func kubeconfigsOf(args, environment []string) (kubeconfigs [][]string) {
	var list, inHome string
	for _, variable := range environment {
		switch name, value, _ := strings.Cut(variable, "="); name {
		case clientcmd.RecommendedConfigPathEnvVar:
			list = value
		case "HOME":
			inHome = filepath.Join(value, clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)
		}
	}
	kubeconfigs = append(kubeconfigs, filepath.SplitList(cmp.Or(list, inHome)))
	for i, arg := range args {
		flag, file, hasValue := strings.Cut(arg, "=")
		if !strings.HasPrefix(flag, "-") || !strings.HasSuffix(flag, clientcmd.RecommendedConfigPathFlag) {
			continue
		}
		if !hasValue && i+1 < len(args) {
			file = args[i+1]
		}
		kubeconfigs = append(kubeconfigs, []string{file})
	}
	return kubeconfigs
}
