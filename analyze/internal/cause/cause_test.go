package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

// timedOut is a release whose install timed out, with its objects.
func timedOut(parts ...rt.Part) rt.Cluster { return append(parts, rt.Release("app", "", rt.TimedOut)) }

// failedWith is a release whose install failed with an error.
func failedWith(err string) rt.Cluster {
	return rt.Cluster{rt.Release("app", "", rt.InstallFailed(err))}
}

// notReady is a release that is not Ready for a reason other than a failed install.
func notReady(reason, message string) rt.Cluster {
	return rt.Cluster{rt.Release("app", "", rt.Condition("Ready", "False", reason, message, 300))}
}

// web is the release's pod.
func web(status string) rt.Part { return rt.Pod("app", "web-1", status) }

// creating is a timed-out release whose pod has not started, and has a Warning event.
func creating(reason, message string) rt.Cluster {
	return timedOut(web(rt.Waiting("ContainerCreating", "")), rt.Warning("Pod/web-1", reason, message))
}

func pullFails(err string) rt.Cluster { return timedOut(web(rt.Waiting("ErrImagePull", err))) }

func pullTook(seconds int) rt.Cluster {
	return timedOut(web(rt.Unready),
		rt.Event("Normal", "Pod/web-1", "Pulling", `Pulling image "r.test/app:1"`, 5, 5),
		rt.Event("Normal", "Pod/web-1", "Pulled", `Successfully pulled image "r.test/app:1"`, 5+seconds, 5+seconds))
}

// ofRelease is the metadata of an object that the release deployed.
const ofRelease = `name: it, namespace: ns, labels: {helm.toolkit.fluxcd.io/name: app, helm.toolkit.fluxcd.io/namespace: ns}`

func pending(why string) rt.Cluster {
	return timedOut(rt.Object(`{kind: Pod, metadata: {%s}, status: {phase: Pending, conditions: [%s]}}`,
		ofRelease, rt.Condition("PodScheduled", "False", "Unschedulable", why, 5)))
}

func job(outcome string) rt.Part {
	return rt.Object(`{kind: Job, metadata: {%s}, status: {conditions: [%s]}}`, ofRelease, rt.Condition(outcome, "True", "", "", 100))
}

func queue(ready string) rt.Part {
	return rt.Object(`{apiVersion: example.test/v1, kind: Queue, metadata: {%s}, status: {conditions: [%s]}}`,
		ofRelease, rt.Condition("Ready", ready, "Reconciled", "broker state", 100))
}

func node(ready string) rt.Part {
	return rt.Object(`{kind: Node, metadata: {name: n1}, status: {conditions: [%s]}}`, rt.Condition("Ready", ready, "", "", 100))
}

// serviceFor is an installed release with a ready pod that has the label app=web, and a Service.
func serviceFor(app string) rt.Cluster {
	return rt.Cluster{
		rt.Release("app", "", rt.Installed(20)), web(rt.Ready),
		rt.Object(`{kind: Service, metadata: {%s}, spec: {selector: {app: %s}, ports: [{port: 80}]}}`, ofRelease, app),
	}
}

// crashesWith is a timed-out release whose pod logs a line and exits.
func crashesWith(line string) rt.Cluster {
	return timedOut(web(rt.Crashing("Error", 1)), rt.PreviousLog("web-1", line))
}

// Where several rules match, the order of the rules decides.
func TestAPullErrorComesBeforeACrash(t *testing.T) {
	crashing := crashesWith("fatal: no database")
	both := append(crashesWith("fatal: no database"), rt.Pod("app", "db-1", rt.Waiting("ErrImagePull", "manifest unknown")))
	rt.Check(t, []rt.Rule{{Code: "roots:crash-loop", Match: crashing, NoMatch: both}})
}
