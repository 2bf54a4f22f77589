package locate

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/tools/clientcmd"
)

// This file reads, in Linux's /proc, which kubeconfigs the test's own processes use.

const (
	// minScanPause is about as long as the shortest kubectl runs.
	minScanPause = 40 * time.Millisecond
	// pausePerProcess keeps the listing of /proc under 0.5% of a core, however many processes the machine has.
	pausePerProcess = 150 * time.Microsecond
	// A process is read again after 1, 2, 4 and more scans, up to maxRereadScans, since it may have become another program.
	maxRereadScans = 64
)

// Processes watches the descendants of one process. It is for one goroutine.
type Processes struct {
	root, self int
	network    string
	known      map[int]*process
	scans      int
}

type process struct {
	isOfTheTest bool
	// listed is the last scan that found it. It is read at the scan due, and then again after wait more.
	listed, due, wait int
	commandLine       string
}

// NewProcesses watches the descendants of root. If that is another process, this one and its children are left out.
func NewProcesses(root int) *Processes {
	p := &Processes{root: root, self: os.Getpid(), known: map[int]*process{}}
	p.network, _ = os.Readlink(procPath(p.self, "ns/net"))
	return p
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// Scan returns the files of each kubeconfig that a new process uses, and how long to wait before the next scan.
// It returns an error on a system that has no /proc.
func (p *Processes) Scan() (kubeconfigs [][]string, pause time.Duration, err error) {
	folder, err := os.Open("/proc")
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = folder.Close() }()
	names, _ := folder.Readdirnames(0) // what is missed is found by the next scan
	p.scans++
	for _, name := range names {
		if name[0] > '9' {
			continue
		}
		pid, _ := strconv.Atoi(name)
		found := p.lookUp(pid)
		found.listed = p.scans
		if found.isOfTheTest && found.due <= p.scans {
			found.wait = min(max(1, 2*found.wait), maxRereadScans)
			found.due = p.scans + found.wait
			kubeconfigs = append(kubeconfigs, p.read(pid, found)...)
		}
	}
	for pid, known := range p.known {
		if known.listed != p.scans {
			delete(p.known, pid)
		}
	}
	return kubeconfigs, max(minScanPause, time.Duration(len(names))*pausePerProcess), nil
}

// lookUp decides once whether a process is the test's, so that it still is after its parent has ended.
func (p *Processes) lookUp(pid int) *process {
	if known := p.known[pid]; known != nil {
		return known
	}
	found := &process{}
	p.known[pid] = found
	if pid != p.self && pid != p.root {
		parent := parentOf(pid)
		found.isOfTheTest = parent == p.root || parent > 0 && p.lookUp(parent).isOfTheTest
	}
	return found
}

// parentOf is 0 if the process has no parent, or has ended.
func parentOf(pid int) int {
	stat, _ := os.ReadFile(procPath(pid, "stat"))
	// The line is "PID (NAME) STATE PARENT ...", and the name may hold spaces and brackets.
	fields := bytes.SplitN(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" "), 4)
	if len(fields) < 4 {
		return 0
	}
	parent, _ := strconv.Atoi(string(fields[2]))
	return parent
}

func (p *Processes) read(pid int, known *process) (kubeconfigs [][]string) {
	commandLine, _ := os.ReadFile(procPath(pid, "cmdline"))
	if string(commandLine) == known.commandLine {
		return nil
	}
	environment, _ := os.ReadFile(procPath(pid, "environ"))
	folder, err := os.Readlink(procPath(pid, "cwd"))
	// In another network namespace, an address such as 127.0.0.1:6443 leads to another server.
	if network, _ := os.Readlink(procPath(pid, "ns/net")); err != nil || network != p.network {
		return nil
	}
	if len(environment) > 0 { // it is empty for a moment while a program starts
		known.commandLine = string(commandLine)
	}
	for _, files := range kubeconfigsOf(strings.Split(string(commandLine), "\x00"), strings.Split(string(environment), "\x00")) {
		if files = absolute(files, folder); len(files) > 0 {
			kubeconfigs = append(kubeconfigs, files)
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
