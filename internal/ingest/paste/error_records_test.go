package paste_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
)

// failingTexts are model-written, and come from tools that the code does not know.
var failingTexts = map[string]struct{ text, want, shows string }{
	"an error with no object and no cause": {
		"It fails with this error:\n```\nforge: cannot open the ledger: checksum mismatch\n```\nI cannot work out why, and nothing is invalid.\n",
		"inconclusive", "checksum mismatch",
	},
	"a cause above its symptom": {
		"open /etc/forge/seal.key: permission denied\nError: timed out waiting for the condition\n", "inconclusive", "seal.key: permission denied",
	},
	"lines that continue an error": {"Error: 2 checks failed:\n  - the quay is flooded\n  - the crane is absent\n", "inconclusive", "the crane is absent"},
	"a log below its command": {
		"$ kubectl logs -n mill grinder-0\n+ mkdir /flour\nmkdir: /flour: Read-only file system, cannot create\n+ exit 1\n",
		"failed Pod:mill/grinder-0=unknown", "Read-only file system",
	},
	"a log of a selector": {
		"$ kubectl logs -n mill -l app=grinder\n" + `W0102 03:04:05.000000 1 reflector.go:1] jobs.batch is forbidden: User "system:serviceaccount:mill:default" cannot list resource "jobs" in API group "batch" at the cluster scope` + "\n",
		"failed Pod:mill/grinder=rbac-denied", "cannot list resource",
	},
	"a controller's fields": {
		`{"level":"error","msg":"Reconciler error","controllerKind":"Oven","namespace":"mill","name":"north","error":"the flue is blocked"}` + "\n",
		"failed Oven:mill/north=unknown", "the flue is blocked",
	},
	"a name in the message": {
		`baker: error when evicting pods/"loaf-2" -n "mill": Cannot evict pod as it would violate the pod's disruption budget.` + "\n",
		"failed Pod:mill/loaf-2=disruption-blocked", "disruption budget",
	},
	"an error quoted in a sentence": {
		"I get `Unable to connect to the server: net/http: TLS handshake timeout` every time.\n", "failed Resource:(unnamed)=api-unreachable", "TLS handshake timeout",
	},
	"a name in a program's own words": {
		"ERRO[0002] cannot start: node mill-server-0 keeps restarting\nFATA[0003] Giving up on the whole thing\n",
		"failed Node:mill-server-0=unknown", "keeps restarting",
	},
	"the first of two names": {
		"baker: Error: waiting on deployment/oven namespace: mill: ReplicaSet \"oven-1\" made no progress\n", "failed Deployment:mill/oven=unknown", "no progress",
	},
	"a pod in a field": {
		`level=warning msg="cannot load: Secret \"yeast\" not found" instance=oven-5d8f7c9b6-x2x7q` + "\n", "failed Pod:oven-5d8f7c9b6-x2x7q=config-missing", "yeast",
	},
	"a mount's output below its event": {
		"  Warning  FailedMount  5s (x6 over 21s)  kubelet  MountVolume.SetUp failed for volume \"bin\" : mount failed: exit status 32\nOutput: mount.nfs: the silo is locked\n",
		"failed Resource:(unnamed)=volume-unbound", "the silo is locked",
	},
	"a crash loop in prose, and its log": {
		"Our pod oven-5d8f7c9b6-x2x7q is in CrashLoopBackOff.\n```\nFATAL the recipe has no flour\n```\n", "failed Pod:oven-5d8f7c9b6-x2x7q=crash-loop", "no flour",
	},
	"a message from a status": {"Reason:   Evicted\nMessage:  The node had condition: [DiskPressure].\n", "failed Resource:(unnamed)=evicted", "DiskPressure"},
	"a Python client": {
		"MaxRetryError: HTTPSConnectionPool(host='10.43.0.1', port=443): Max retries exceeded with url: /version/\n", "failed Resource:(unnamed)=api-unreachable", "Max retries",
	},
	"a kind in several words":  {"ERROR stateful set silo is short of 2 replicas\n", "failed StatefulSet:silo=unknown", "short of"},
	"an article before a name": {"error: The \"oven-0\" pod has gone cold\n", "failed Pod:oven-0=unknown", "gone cold"},
	"a pod before a quoted event": {
		"[Warning][mill/oven-x2x7q][FailedScheduling] 0/3 nodes are available: 3 Insufficient cpu.\n", "failed Pod:mill/oven-x2x7q=unschedulable", "Insufficient cpu",
	},
	"an old table of events": {
		"1m   9m   12   oven-0.15a3b2c1d0e9f8a7   Pod   spec.containers{oven}   Warning   BackOff   kubelet, n1   Back-off restarting failed container\n",
		"failed Pod:oven-0=crash-loop", "Back-off",
	},
	"a status that a log names": {
		`{"level":"error","msg":"Reconciler error","controllerKind":"Oven","name":"north","error":"lighting: the flue is blocked"}` +
			"\nStatus:\n  Conditions:\n    Message:  the flue is blocked\n    Status:   False\n    Type:     Ready\n",
		"failed Oven:north=resource-not-ready", "Ready is False",
	},
	"a name before its namespace": {"FAIL: found no endpoints for service oven in namespace: mill\n", "failed Service:mill/oven=unknown", "no endpoints"},
	"a warning about a load balancer": {
		"  Warning  SyncLoadBalancerFailed  9s (x5 over 89s)  service-controller  Error syncing load balancer: no subnet is free\n",
		"failed Resource:(unnamed)=no-address", "no subnet is free",
	},
	"a chart that cannot be downloaded": {
		"$ helm install oven mill/oven\nError: INSTALLATION FAILED: failed to download \"mill/oven\"\n", "failed Release:oven=source-not-ready", "failed to download",
	},
	"a pod as an older kubelet writes it": {
		`Unable to mount volumes: timeout expired waiting for volumes to attach or mount for pod "mill"/"oven-0"` + "\n", "failed Pod:mill/oven-0=volume-unbound", "timeout expired",
	},
	"a path with a space, after Helm's wait": {
		"2026-01-13 10:14:43 debug   Deployment is not ready: mill/oven. 0 out of 1 expected pods are ready\n" +
			"2026-01-13 10:16:40 error   the baker timed out; see /Users/ann/Application Support/baker/config.yml\n",
		"failed Deployment:mill/oven=unknown", "the baker timed out",
	},
	"a failed read of a log": {
		"Error from server: Get \"https://n1:10250/containerLogs/mill/oven-0/oven\": EOF\n  Warning  BackOff  2m (x9 over 20m)  kubelet  Back-off restarting failed container\n",
		"failed Pod:(unnamed)=crash-loop", "Back-off",
	},
	"a claim and the pod that waits for it": {
		"$ kubectl describe pvc flour -n mill\nName:  flour\nNamespace:  mill\nStorageClass:  silo\nStatus:  Pending\nUsed By:  oven-0\nEvents:\n" +
			"  Warning  ProvisioningFailed  9s (x9 over 4m)  silo.csi.test  failed to provision volume with StorageClass \"silo\": the silo is full\n",
		"failed PersistentVolumeClaim:mill/flour=volume-unbound", "the silo is full",
	},
	"a retry that changes nothing": {
		"WARN[0568] cannot apply: no matches for kind \"Oven\" in version \"mill.test/v1\"\nservice/oven unchanged\n", "failed Resource:(unnamed)=crd-missing", "no matches",
	},
	"a row of an unknown table": {
		"KIND   NAME          MESSAGE\nCheck  first-check   pod \"grinder-7\" has not joined the mill\n", "failed Pod:grinder-7=unknown", "has not joined",
	},
	"an exception below a warning": {
		"2026-01-02 03:04:05 WARN Launcher:12 - Error for agent grinder-x7k2p\njava.lang.IllegalStateException: the sack is torn, cannot fill\n\tat mill.Sack.fill(Sack.java:3) ~[mill.jar:1]\n",
		"failed Pod:grinder-x7k2p=unknown", "the sack is torn",
	},
	"events with no command": {
		"2m   Warning   Failed   pod/oven-0   Failed to pull image \"r.test/oven:1\": toomanyrequests\n", "failed Pod:oven-0=image-rate-limited", "toomanyrequests",
	},
	"a lower-case cause below its error": {
		"E0102 03:04:05.000000 1 main.go:1] cannot weigh: ScaleErr: no reading\ncaused by: the scale is unplugged\n", "inconclusive", "unplugged",
	},
	"a reason in a field": {
		`{"level":"error","msg":"Batch ended","job":"mill/grind-1","status.reason":"OOMKilled"}` + "\n", "failed Job:mill/grind-1=oom-killed", "OOMKilled",
	},
	"an indented entry that was cut off": {
		"{\n  \"level\": \"error\",\n  \"msg\": \"Reconciler error\",\n  \"controllerKind\": \"Oven\",\n  \"name\": \"north\",\n  \"error\": \"the flue is blocked\",\n  \"sta",
		"failed Oven:north=unknown", "the flue is blocked",
	},
	"a wording that a lone break cuts": {
		"baker: the night shift could not take pod loaf-2 out of the oven, it would vio\nlate the pod's disruption budget\n",
		"failed Pod:loaf-2=disruption-blocked", "disruption budget",
	},
	"a failed step above its error": {" ✗ Lighting the oven\n ✗ Error lighting it: timed out waiting for the condition\n", "inconclusive", "Error lighting it"},
	"an operator's event with no age": {
		`Warning BakeFailed oven-controller Oven.mill.test "north" is invalid: spec.heat: Required value` + "\n",
		"failed Oven:north=manifest-invalid", "spec.heat",
	},
	"a node in the log of an agent": {
		"$ kubectl logs -n mill deploy/sweeper\n" + `E0102 03:04:05.000000 1 a.go:1] "Cannot sweep node" err="the broom is missing" node="n-1"` + "\n",
		"failed Deployment:mill/sweeper=unknown", "broom",
	},
	"a failed row and its pod": {
		"$ kubectl get ovens\nNAME   READY REASON AGE\nnorth  False  Failed  9m\n$ kubectl get pods\nNAME      READY   STATUS             RESTARTS   AGE\nnorth-0   0/1     CrashLoopBackOff   6          9m\n",
		"failed Oven:north=crash-loop", "",
	},
	"a crash loop above a log": {
		"state: CrashLoopBackOff all day\n\n$ kubectl logs -n mill grinder-0\nERROR the seal broke in two\n", "failed Pod:mill/grinder-0=crash-loop", "CrashLoopBackOff",
	},
	"a status that ends inside its message": {
		"status:\n  conditions:\n  - type: Ready\n    message: 'cannot bake:\n      Unable to connect to the server: EOF", "failed Resource:(unnamed)=api-unreachable", "Unable to connect",
	},
	"the reason below a crossed-out check": {"√ the door shuts\n× the oven heats\n    no lit burner in the north oven\n", "inconclusive", "no lit burner"},
	"a known wording in any field": {
		`E0102 03:04:05.000000 1 a.go:1] "Cannot bake" state="network plugin is not ready: cni config uninitialized"` + "\n", "failed Resource:(unnamed)=sandbox-failed", "cni config",
	},
	"a pod as a network plugin writes it": {
		`ERROR networkPlugin cni failed to set up pod "oven-0_mill" network: no address is free` + "\n", "failed Pod:mill/oven-0=sandbox-failed", "no address is free",
	},
	"quotation marks that the logger did not escape": {
		`2026-01-02T03:04:05Z [ERROR] Cannot weigh: error="Get "http://scale.test/v1?a=b": the scale is unplugged" try=2` + "\n", "inconclusive", "the scale is unplugged",
	},
	"a command in a sentence":     {"The kubectl logs are these:\n```\nERROR the seal broke in two\n```\n", "inconclusive", "the seal broke"},
	"kubectl on Windows":          {"PS C:\\> kubectl.exe logs -n mill grinder-0\nERROR the seal broke in two\n", "failed Pod:mill/grinder-0=unknown", "the seal broke"},
	"a level in Tornado's header": {"[E 2026-01-02 03:04:05.678 Bakery app:12] 500 GET /loaves\n", "inconclusive", "500 GET /loaves"},
	"a timeout of the pod last named": {
		"INFO Pod oven-x2x7q is warming up\nERROR Pod start timed out\n", "failed Pod:oven-x2x7q=unknown", "timed out",
	},
	"a pod that the scheduler names": {
		"[Normal] Successfully assigned mill/oven-0 to n1\n[Warning] Back-off restarting failed container\n", "failed Pod:mill/oven-0=crash-loop", "Back-off",
	},
	"an init container without its name": {
		"    State:          Waiting\n      Reason:       CrashLoopBackOff\n    Restart Count:  9\nContainers:\n  oven:\n    State:          Waiting\n      Reason:       PodInitializing\n",
		"failed Pod:(unnamed)=crash-loop", "",
	},
	"an Ansible module's message": {
		"fatal: [n1]: FAILED! => {\n    \"changed\": false,\n    \"error\": 422,\n    \"msg\": \"The flue has soot in it\"\n}\n", "inconclusive", "FAILED! The flue has soot in it",
	},
	"the stderr of an Ansible command": {
		`failed: [n1] (item=north) => {"cmd": ["bake", "north"], "msg": "non-zero return code", "stderr": "lighting\nthe oven has no flue", "stdout": ""}` + "\n",
		"inconclusive", "the oven has no flue",
	},
	"an Ansible task that is ignored": {
		`fatal: [n1]: FAILED! => {"msg": "non-zero return code", "stderr": "Error from server (NotFound): namespaces \"mill\" not found"}` + "\n...ignoring\n" +
			`fatal: [n1]: FAILED! => {"msg": "The flue has soot in it"}` + "\n",
		"inconclusive", "soot",
	},
	"a task above the counts of its play": {
		`fatal: [n1]: FAILED! => {"msg": "Soot"}` + "\nn1 : ok=3 changed=0 unreachable=0\n", "inconclusive", "Soot",
	},
	"a controller that is named after its kind": {
		`{"level":"error","msg":"Reconciler error","controller":"oven-controller","request":"mill/north","error":"the flue is blocked"}` + "\n",
		"failed Oven:mill/north=unknown", "the flue is blocked",
	},
	"a refused connection that is logged as a warning": {
		`level=warning msg="cannot weigh: dial tcp 10.0.0.9:80: connect: connection refused"` + "\n", "inconclusive", "connection refused",
	},
	"a traceback": {
		"Traceback (most recent call last):\n  File \"bake.py\", line 3, in <module>\n    bake()\nKeyError: 'yeast'\n", "inconclusive", "KeyError: 'yeast'",
	},
}

func TestErrorsOfUnknownTools(t *testing.T) {
	for name, c := range failingTexts {
		v := verdictOn(c.text)
		shown := v.Summary
		if len(v.Roots) > 0 {
			shown = v.Roots[0].Evidence[0].Text
		}
		if got := brief(v); got != c.want || !strings.Contains(shown, c.shows) {
			t.Errorf("%s: got %s, which shows %q", name, got, shown)
		}
	}
}

func TestReadyPodsNeverMakeAFailureHealthy(t *testing.T) {
	const rows = "NAME        READY   STATUS    RESTARTS   AGE\ngrinder-0   1/1     Running   0          9m\n"
	texts, wants := samples(t)
	for name, c := range failingTexts {
		texts[name], wants[name] = c.text, "failed"
	}
	for _, table := range []string{rows, "$ kubectl get pods -n mill\n" + rows, "The pods look fine:\n```\n" + rows + "```\n"} {
		if v := verdictOn(table); v.Outcome != analyze.Healthy {
			t.Fatalf("the table alone is %s:\n%s", v.Outcome, table)
		}
		for name, text := range texts {
			for _, both := range []string{table + "\n" + text, text + "\n" + table} {
				if strings.HasPrefix(wants[name], "failed") && verdictOn(both).Outcome == analyze.Healthy {
					t.Errorf("%s is healthy:\n%s", name, both)
				}
			}
		}
	}
}

func TestAJoinIsLabelledAsAGuess(t *testing.T) {
	const releases = "$ kubectl get helmreleases -n flux\nNAME   AGE   READY   STATUS\noven   9m    False   install retries exhausted\n\n"
	for text, want := range map[string]string{
		podsHeader + "web-0   0/1   Running   0   1m\n\nERROR the seal has expired\n":                                                  "failed Pod:shop/web-0=unknown",
		releases + "Helm install failed for release mill/mill-oven with chart oven@1.0.0: cannot re-use a name that is still in use\n": "failed HelmRelease:flux/oven=ownership-conflict",
		applicationsHeader + "cart    Unknown       Healthy\n\nComparisonError: Failed to load target state: repository not found\n":   "failed Application:argocd/cart=source-not-ready",
	} {
		if v := verdictOn(text); brief(v) != want || !v.Roots[0].Culprit.Guessed {
			t.Errorf("got %s, want %s as a guess, from\n%s", brief(v), want, text)
		}
	}
}

func TestAnErrorThatNoRootQuotesIsANote(t *testing.T) {
	v := verdictOn(podsHeader + "web-0   0/1   CrashLoopBackOff   6   9m\n\nIts log:\n\nFATAL the seal has expired\n")
	notes, _ := json.Marshal(v.Notes)
	if brief(v) != "failed Pod:shop/web-0=crash-loop" || !strings.Contains(string(notes), "the seal has expired") {
		t.Errorf("got %s with %s", brief(v), notes)
	}
}
