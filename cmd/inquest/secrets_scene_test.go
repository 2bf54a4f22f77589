package main

import (
	"fmt"
	"strings"
)

const (
	sceneImage = "registry.example.test/shop/token-service:1.2@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	sceneError = "failed to fetch oauth token: dial tcp 10.96.0.7:443: connection refused"
	sceneTime  = "2026-03-13T11:40:00Z"
)

// The ways in which a plant reaches the verdict.
const (
	byCondition   = "condition"
	byEvent       = "event"
	byTermination = "termination"
	byLog         = "log"
	byPreviousLog = "previous"
)

var everyCarrier = []string{byCondition, byEvent, byTermination, byLog, byPreviousLog}

// sceneLog is the log of the container app.
type sceneLog struct {
	pod, text string
	previous  bool
}

// scene is a cluster in which each plant, by each carrier, is what explains a root of its own. Objects are JSON.
type scene struct {
	releases, pods, events []string
	// others are sources of literals that not every tool collects.
	others []string
	logs   []sceneLog
	// markers stand beside the plants, by carrier. A verdict that lacks one did not quote the plant, and proves nothing.
	markers map[string][]string
}

func newScene(plants []plant) *scene {
	s := &scene{markers: map[string][]string{}}
	for i, p := range plants {
		for _, carrier := range everyCarrier {
			s.carry(fmt.Sprintf("%s-%02d", carrier, i), carrier, p.text)
		}
	}
	s.addSources()
	return s
}

func (s *scene) carry(name, carrier, text string) {
	marker := "beside-" + name
	s.markers[carrier] = append(s.markers[carrier], marker)
	switch carrier {
	case byCondition:
		s.addRelease(name, "InstallFailed", marker+" "+text, "{}")
	case byEvent:
		s.addRelease(name, "InstallFailed", "later", "{}")
		s.events = append(s.events, fmt.Sprintf(`{"apiVersion":"v1","kind":"Event","metadata":{"namespace":"shop","name":%q},"type":"Warning",
"involvedObject":{"kind":"HelmRelease","namespace":"shop","name":%[1]q},"reason":"InstallFailed","message":%s,"count":1,
"firstTimestamp":"2026-03-13T11:30:00Z","lastTimestamp":"2026-03-13T11:30:00Z"}`, name, inJSON(marker+" "+text)))
	case byTermination:
		s.addPod(name, "", crashed("error: "+marker+" "+text))
	default:
		s.addPod(name, "", crashed(""))
		var log strings.Builder
		for line := range strings.Lines(text + "\n" + marker + ".\n") {
			log.WriteString("2026-03-13T11:39:00.000000000Z " + line)
		}
		s.logs = append(s.logs, sceneLog{name, log.String(), carrier == byPreviousLog})
	}
}

func (s *scene) addRelease(name, reason, message, values string) {
	s.releases = append(s.releases, fmt.Sprintf(`{"apiVersion":"helm.toolkit.fluxcd.io/v2","kind":"HelmRelease",
"metadata":{"namespace":"shop","name":%q},"spec":{"interval":"5m","values":%s},
"status":{"conditions":[{"type":"Ready","status":"False","reason":%q,"message":%s,"lastTransitionTime":%q}]}}`,
		name, values, reason, inJSON(message), sceneTime))
}

func crashed(message string) string {
	return fmt.Sprintf(`"restartCount":4,"state":{"waiting":{"reason":"CrashLoopBackOff"}},
"lastState":{"terminated":{"exitCode":1,"reason":"Error","containerID":"containerd://1","message":%s,"startedAt":%q,"finishedAt":%[2]q}}`, inJSON(message), sceneTime)
}

// addPod adds a pod, and a release that it holds up. container and status are members of JSON objects.
func (s *scene) addPod(name, container, status string) {
	s.addRelease(name, "InstallFailed", "context deadline exceeded", "{}")
	if container == "" {
		container = `"image":"` + sceneImage + `"`
	}
	applied := inJSON(`{"spec":{"x":"` + madeUp("last-applied") + `"}}`)
	s.pods = append(s.pods, fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{"namespace":"shop","name":%q,"uid":"uid-%[1]s",
"labels":{"helm.toolkit.fluxcd.io/name":%[1]q,"helm.toolkit.fluxcd.io/namespace":"shop","app.kubernetes.io/name":%q},
"annotations":{"example.test/api-key":%q,"kubectl.kubernetes.io/last-applied-configuration":%s}},
"spec":{"nodeName":"node","containers":[{"name":"app",%s}]},
"status":{"phase":"Running","containerStatuses":[{"name":"app","image":"app","imageID":"","ready":false,%s}]}}`,
		name, githubToken("label"), madeUp("annotation"), applied, container, status))
}

// addSources puts a token wherever a cluster holds one.
func (s *scene) addSources() {
	password := func(place string) string { return inJSON(awkward(place)) }
	s.addRelease("values", githubToken("reason"), sceneError, `{"db":{"password":`+password("spec.values")+`}}`)
	s.addPod("settings", fmt.Sprintf(`"image":%q,"args":["--password",%s],"env":[{"name":"DB_PASSWORD","value":%s},{"name":"MODE","value":%q}],
"readinessProbe":{"httpGet":{"port":80,"httpHeaders":[{"name":"X-Api-Key","value":%s}]}}`,
		sceneImage, password("argument"), password("env"), madeUp("plain env"), password("probe header")), crashed(""))
	image := "robot:" + madeUp("image") + "@registry.example.test/shop/app:1"
	s.addPod("image", `"image":"`+image+`"`, `"restartCount":0,"state":{"waiting":{"reason":"InvalidImageName","message":`+
		inJSON(`Failed to apply default image tag "`+image+`": invalid reference format`)+`}}`)

	manifest := strings.Join([]string{
		`{kind: Secret, metadata: {name: db}, data: {uri: ` + inBase64(awkward("rendered secret")) + `}}`,
		`{kind: ConfigMap, metadata: {name: db}, data: {a: ` + madeUp("manifest") + `}}`,
		`{kind: Job, metadata: {name: db}, spec: {containers: [{image: "` + image + `", args: [--token, ` + password("rendered argument") + `]}]}}`,
	}, "\n---\n")
	stored := fmt.Sprintf(`{"name":"stored","namespace":"shop","version":1,"config":{"apiKey":%s},"manifest":%s,
"info":{"status":"failed","description":%s,"notes":%q}}`, password("helm values"), inJSON(manifest), inJSON(quotedLiteral("helm values").text), madeUp("notes"))
	object := func(apiVersion, kind, rest string, values ...any) {
		s.others = append(s.others, fmt.Sprintf(`{"apiVersion":%q,"kind":%q,`, apiVersion, kind)+fmt.Sprintf(rest, values...)+"}")
	}
	const named = `"metadata":{"namespace":"shop","name":"other"},`
	object("v1", "Secret", `"type":"helm.sh/release.v1","metadata":{"namespace":"shop","name":"sh.helm.release.v1.stored.v1",
"labels":{"owner":"helm","name":"stored","version":"1","status":"failed"}},"data":{"release":%q}`, inBase64(inBase64(stored)))
	object("v1", "Secret", named+`"data":{"password":%q,"host":%q}`, inBase64(awkward("secret data")), inBase64("registry.example.test"))
	object("v1", "ConfigMap", named+`"data":{"setting":%q}`, madeUp("configmap"))
	object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", named+`"spec":{"postBuild":{"substitute":{"DB_PASSWORD":%s}}}`, password("substitute"))
	object("source.toolkit.fluxcd.io/v1", "HelmRepository", named+`"spec":{"url":"https://ci:%s@charts.example.test"}`, madeUp("repository URL"))
	object("batch/v1", "CronJob", named+`"spec":{"schedule":"@daily","jobTemplate":{"spec":{"template":{"spec":{"restartPolicy":"Never",
"containers":[{"name":"app","image":"app","env":[{"name":"TOKEN","value":%s}]}]}}}}}`, password("cron env"))
}

func (s *scene) markersOf(carriers ...string) (markers []string) {
	for _, carrier := range carriers {
		markers = append(markers, s.markers[carrier]...)
	}
	return markers
}

// survivors are what a verdict in JSON must still say.
func (s *scene) survivors(carriers ...string) []string {
	return append(s.markersOf(carriers...), sceneImage, sceneError, "@registry.example.test/shop/app:1")
}

// views are the flags for every form of a verdict.
var views = [][]string{{"-v"}, {"-o", "json"}, {"-o", "markdown"}, {"-o", "html"}, {"-o", "junit"}, {"-o", "dot"}}
