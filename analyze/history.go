package analyze

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
)

// HistoryStatus is how a fault has come and gone in one job, on one branch.
type HistoryStatus string

// A New fault is only in the latest run that got far enough to show it, and a Persistent one is in several runs in a
// row. A Flaky one comes and goes from run to run, or the same commit both showed it and passed. A Gone one appeared
// for a stretch of runs, which has ended.
const (
	New        HistoryStatus = "new"
	Persistent HistoryStatus = "persistent"
	Flaky      HistoryStatus = "flaky"
	Gone       HistoryStatus = "gone"
)

// History is a fault over many runs. In a verdict, it counts and dates the earlier runs only.
type History struct {
	Status HistoryStatus `json:"status"`
	// Job and Branch say which runs it is about. Each is set only if there are runs of others too.
	Job    string `json:"job,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Count of the Of runs have it.
	Count int `json:"count"`
	Of    int `json:"of"`
	// Unknown counts the runs that did not get that far, and OtherErrors those that failed in the same place with another error.
	Unknown     int         `json:"unknown,omitempty"`
	OtherErrors int         `json:"otherErrors,omitempty"`
	FirstSeen   metav1.Time `json:"firstSeen"`
	LastSeen    metav1.Time `json:"lastSeen"`
	// Since is when a persistent fault last came back, if it had come and gone before.
	Since *metav1.Time `json:"since,omitempty"`
	// LastGood and FirstBad are the commits on either side of its start, if it has been there ever since and they are known.
	LastGood string `json:"lastGood"`
	FirstBad string `json:"firstBad"`
}

// markedRun is a run, and what it shows of one fault.
type markedRun struct {
	*PastRun
	mark byte
}

// course is a series of runs, oldest first, each marked with what it shows of one fault. Its strip is those marks as a
// string, such as "..xx". See markHas.
type course []markedRun

func (c course) where(keep func(markedRun) bool) course {
	return slices.DeleteFunc(slices.Clone(c), func(run markedRun) bool { return !keep(run) })
}

func (c course) strip() string {
	strip := make([]byte, len(c))
	for i, run := range c {
		strip[i] = run.mark
	}
	return string(strip)
}

func (c course) count(mark byte) int { return strings.Count(c.strip(), string(mark)) }

// last returns the latest run with a mark, or nil.
func (c course) last(mark byte) *PastRun {
	if i := strings.LastIndexByte(c.strip(), mark); i >= 0 {
		return c[i].PastRun
	}
	return nil
}

// counted returns a history with the numbers and dates of the runs, and no status yet.
func (c course) counted() History {
	h := History{Count: c.count(markHas), Of: len(c), Unknown: c.count(markUnknown), OtherErrors: c.count(markOther)}
	if h.Count > 0 {
		h.FirstSeen, h.LastSeen = c[strings.IndexByte(c.strip(), markHas)].Time, c.last(markHas).Time
	}
	return h
}

// history classifies the fault over consecutive runs. sameJob has the job's runs on all branches, since a failing
// commit may have passed on another branch.
func (c course) history(sameJob course) History {
	h := c.counted()
	known := c.where(func(run markedRun) bool { return run.mark != markUnknown })
	strip := known.strip()
	lastPass := strings.LastIndexByte(strip, markLacks)
	before, since := strip[:lastPass+1], strip[lastPass+1:]
	cameBack := strings.ContainsRune(strings.Trim(strip, string([]byte{markLacks, markOther})), markLacks)
	// Two errors that take turns, as in "xoxo", are both still there.
	takesTurns := strings.Contains(strings.TrimLeft(since, string(markOther)), "ox") && strings.HasSuffix(since, "xo")
	comesAndGoes := cameBack && flickers(strip) || c.passedOnAFailingCommit(sameJob)
	switch {
	case h.Count == 0:
		h.Status = New
		return h
	case comesAndGoes && !hasSettled(before, since) && !hasDiedDown(strip):
		h.Status = Flaky
		return h
	case !strings.HasSuffix(since, string(markHas)) && !takesTurns, c.wasDropped():
		h.Status = Gone
		return h
	case h.Count == 1:
		h.Status = New
	default:
		h.Status = Persistent
	}
	first := lastPass + 1 + strings.IndexByte(since, markHas)
	h.FirstBad = known[first].Run.Commit
	if lastPass >= 0 && first == lastPass+1 {
		h.LastGood = known[lastPass].Run.Commit
	}
	if strings.ContainsRune(before, markHas) {
		h.Since = new(known[first].Time)
	}
	return h
}

// flickers reports whether a fault ever came or went for only a run or two. One that never did, as in "xxx...xxx",
// was fixed and then broken again, and a retry will not help.
func flickers(strip string) bool {
	const shortestSteady = 3
	strip = strings.TrimLeft(strings.ReplaceAll(strip, string(markOther), ""), string(markLacks))
	start := 0
	for i := range len(strip) {
		if strip[i] == strip[start] {
			continue
		}
		if i-start < shortestSteady {
			return true
		}
		start = i
	}
	return false
}

// longQuiet is how many passes in a row show that a fault is rare, if it is there at all.
const longQuiet = 10

// hasSettled reports whether a fault has stopped behaving like a flake, so that a retry will not help. Its current
// streak of failures must be at least three longer than any earlier one, as in "x..xxxx". After a long quiet, two
// failures are enough, since a rare flake does not strike twice in a row. since has the marks after the last pass.
func hasSettled(before, since string) bool {
	const margin = 3
	streak := strings.Count(since, string(markHas))
	return streak >= longestStreak(before, markHas, markLacks)+margin || streak > 1 && passesAtEnd(before) >= longQuiet
}

// hasDiedDown reports whether a fault that came and went has stopped. It has been quiet for long, and for over twice as
// long as it ever was between two failures.
func hasDiedDown(strip string) bool {
	first, last := strings.IndexByte(strip, markHas), strings.LastIndexByte(strip, markHas)
	quiet := passesAtEnd(strip)
	return quiet >= longQuiet && quiet > 2*longestStreak(strip[first:last], markLacks, markHas)
}

// longestStreak returns the highest number of one mark that a strip has with no end mark in between.
func longestStreak(strip string, mark, end byte) (longest int) {
	for stretch := range strings.SplitSeq(strip, string(end)) {
		longest = max(longest, strings.Count(stretch, string(mark)))
	}
	return longest
}

// passesAtEnd counts the passes after the fault's last appearance.
func passesAtEnd(strip string) int {
	return strings.Count(strip[strings.LastIndexByte(strip, markHas)+1:], string(markLacks))
}

// wasDropped reports whether the last three runs passed without the test, which has then been removed or renamed.
func (c course) wasDropped() bool {
	const latest = 3
	mayHaveIt := func(run markedRun) bool { return run.mark != markUnknown || !run.reach.hasPassed }
	return len(c) > latest && !slices.ContainsFunc(c[len(c)-latest:], mayHaveIt)
}

func (c course) passedOnAFailingCommit(sameJob course) bool {
	failing := map[string]bool{}
	for _, run := range c {
		if run.mark == markHas && run.Run.Commit != "" {
			failing[run.Run.Commit] = true
		}
	}
	return slices.ContainsFunc(sameJob, func(run markedRun) bool { return run.mark == markLacks && failing[run.Run.Commit] })
}

// split groups runs by a name, in the order of each group's first run.
func (c course) split(name func(markedRun) string) (parts []course) {
	places := map[string]int{}
	for _, run := range c {
		if _, isKnown := places[name(run)]; !isKnown {
			places[name(run)], parts = len(parts), append(parts, nil)
		}
		parts[places[name(run)]] = append(parts[places[name(run)]], run)
	}
	return parts
}

func jobOf(run markedRun) string    { return run.Run.Job }
func branchOf(run markedRun) string { return run.Run.Branch }

// mainBranch returns the branch that the others start from: main or master, or else the one with the most runs.
// It returns "" if no branch has two runs, as with tags or a merge queue.
func (c course) mainBranch() string {
	main, most := "", 1
	for _, runs := range c.split(branchOf) {
		branch := branchOf(runs[0])
		if branch == "main" || branch == "master" {
			return branch
		}
		if branch != "" && len(runs) > most {
			main, most = branch, len(runs)
		}
	}
	return main
}

// onBranch returns the runs of a branch. A run that names no branch counts as one of the main branch.
func (c course) onBranch(branch, main string) course {
	return c.where(func(run markedRun) bool { return cmp.Or(run.Run.Branch, main) == cmp.Or(branch, main) })
}

// withoutSiblings drops each pass that has the same run, job and attempt as a run that did not pass. GitHub and Jenkins
// give all the jobs of a matrix one name, so the pass may be from another platform.
func (c course) withoutSiblings() course {
	failing := map[bundle.Run]bool{}
	for _, run := range c {
		if run.mark != markLacks && run.Run.URL != "" {
			failing[run.Run] = true
		}
	}
	return c.where(func(run markedRun) bool { return run.mark != markLacks || !failing[run.Run] })
}

// judgedCourse is a history, and the runs that it is about.
type judgedCourse struct {
	History
	runs course
}

// fewestBranchesOfAFlake is the number of branches that must have a fault before it counts as flaky across branches, if
// the main branch never has it. Two are not enough, since they may share a commit with a bug.
const fewestBranchesOfAFlake = 3

// inJob judges the runs of one job. The main branch decides, unless it never had the fault, or another branch has had it since the fix.
func (c course) inJob() judgedCourse {
	main := c.mainBranch()
	onMain := c.onBranch(main, main)
	ofMain := judgedCourse{onMain.history(c), onMain}
	isOnMain := ofMain.Count > 0
	if isOnMain && ofMain.Status != Gone {
		return ofMain
	}
	var candidates []judgedCourse
	for _, runs := range c.split(branchOf) {
		last := runs.last(markHas)
		if last != nil && (!isOnMain || onMain.wasFixedBefore(last)) {
			candidates = append(candidates, judgedCourse{runs.history(c), runs})
		}
	}
	if len(candidates) == 0 {
		return ofMain
	}
	all := c.history(c)
	isFlakyAcross := all.Status == Flaky && len(candidates) >= fewestBranchesOfAFlake && !isOnMain
	hasOwnPast := func(branch judgedCourse) bool { return branch.Of > 1 }
	// If each branch has one run, as in a merge queue, only all of them together show how the fault began or ended.
	isOneCourse := main == "" && all.Status != Flaky && !slices.ContainsFunc(candidates, hasOwnPast)
	if isFlakyAcross || isOneCourse {
		return judgedCourse{all, c}
	}
	return slices.MinFunc(candidates, mostPressingFirst)
}

// wasFixedBefore reports whether a run is later than the first pass that followed the fault's last appearance.
func (c course) wasFixedBefore(run *PastRun) bool {
	after := c[strings.LastIndexByte(c.strip(), markHas)+1:]
	return slices.ContainsFunc(after, func(pass markedRun) bool { return pass.mark == markLacks && pass.Time.Before(&run.Time) })
}

// mostPressingFirst orders histories by status, then latest first. Flaky comes after Persistent and New, because it is
// the status that excuses a failure.
func mostPressingFirst(a, b judgedCourse) int {
	order := []HistoryStatus{Persistent, New, Flaky, Gone}
	return cmp.Or(slices.Index(order, a.Status)-slices.Index(order, b.Status), b.LastSeen.Compare(a.LastSeen.Time))
}

// overall judges each job by itself, and returns the most pressing result. Some run must have the fault.
func (c course) overall() judgedCourse {
	var candidates []judgedCourse
	for _, runs := range c.withoutSiblings().split(jobOf) {
		if runs.count(markHas) > 0 {
			candidates = append(candidates, runs.inJob())
		}
	}
	return slices.MinFunc(candidates, mostPressingFirst).among(c)
}

// among sets Job and Branch to those of the judged runs. Each is left empty unless all also has runs of another job or
// branch.
func (v judgedCourse) among(all course) judgedCourse {
	only := func(name func(markedRun) string) string {
		isNamed := func(run markedRun) bool { return name(run) != "" }
		if own := v.runs.where(isNamed).split(name); len(own) == 1 && len(all.where(isNamed).split(name)) > 1 {
			return name(own[0][0])
		}
		return ""
	}
	v.Job, v.Branch = only(jobOf), only(branchOf)
	return v
}

// AddHistory sets the History of a verdict's roots and failed tests, by their fingerprints in the triage's runs.
func (internalAPI) AddHistory(v *Verdict, past *Triage) {
	today := newPastRun("", v)
	// Leave out this run, in case its verdict has been stored already.
	runs := slices.DeleteFunc(slices.Clone(past.Order), func(run PastRun) bool {
		return run.Run == today.Run && run.Run != bundle.Run{} && run.Time.Equal(&today.Time)
	})
	if len(runs) == 0 {
		return
	}
	runs = append(runs, today)
	variants := variantsIn(runs)
	historyOf := func(fault Fault) *History { return new(variants.courseOf(runs, fault).ofLastRun()) }
	for i, root := range v.Roots {
		v.Roots[i].History = historyOf(root.fault())
	}
	for i, test := range v.Tests {
		if test.Failed() && len(v.Roots) == 0 {
			v.Tests[i].History = historyOf(test.fault())
		}
	}
}

// ofLastRun returns the history of a fault for the verdict on the last run, which has it.
func (c course) ofLastRun() History {
	today := c[len(c)-1]
	earlier := func(runs course) course {
		return runs.where(func(run markedRun) bool { return run.PastRun != today.PastRun })
	}
	judged := func(runs, sameJob course) judgedCourse {
		h, counts := runs.history(sameJob), earlier(runs).counted()
		counts.Status, counts.Since, counts.LastGood, counts.FirstBad = h.Status, h.Since, h.LastGood, h.FirstBad
		return judgedCourse{counts, runs}.among(c)
	}
	job := c.where(func(run markedRun) bool { return jobOf(run) == jobOf(today) || jobOf(run) == "" })
	if jobOf(today) == "" && len(earlier(c).split(jobOf)) == 1 {
		job = c
	}
	// This job has no earlier run. The other jobs can show that the fault was there before, but their passes prove
	// nothing.
	if job = job.withoutSiblings(); len(job) == 1 {
		if earlier(c).count(markHas) > 0 {
			return earlier(c).overall().among(c).asPrecedent()
		}
		h := earlier(c).counted()
		h.Status = New
		return h
	}
	main := earlier(job).mainBranch()
	onBranch := job.onBranch(today.Run.Branch, cmp.Or(main, today.Run.Branch))
	own := judged(onBranch, job)
	if isMain := cmp.Or(today.Run.Branch, main) == main && len(onBranch) > 1; isMain || own.Count > 0 {
		return own.History
	}
	if own.Status == New && earlier(job).count(markHas) > 0 {
		if precedent := earlier(job).inJob(); !precedent.isFlakyOnlyOnASideBranch(main) {
			return precedent.among(c).asPrecedent()
		}
	}
	// The branch starts from the main branch, so those runs count as its past. If there is none, all the runs that lack
	// the fault do.
	return judged(job.where(func(run markedRun) bool {
		return slices.Contains([]string{"", main, today.Run.Branch}, run.Run.Branch) || main == "" && run.mark != markHas
	}), job).History
}

// isFlakyOnlyOnASideBranch reports whether a fault comes and goes on one branch other than the main one. That may be
// someone's attempts to fix it, so it excuses no failure elsewhere.
func (v judgedCourse) isFlakyOnlyOnASideBranch(main string) bool {
	branches := v.runs.split(branchOf)
	return v.Status == Flaky && len(branches) == 1 && cmp.Or(branchOf(branches[0][0]), main) != main
}

// asPrecedent adapts the history of other jobs or branches for a run that has the same fault. A fault that was new
// there has now been seen again, so it is persistent.
func (v judgedCourse) asPrecedent() History {
	if v.Status == New {
		v.Status = Persistent
	}
	return v.History
}
