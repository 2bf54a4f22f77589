package argolog

import "testing"

func TestBothFormatsGiveTheSameNews(t *testing.T) {
	for _, text := range []string{
		`time="2026-03-09T08:19:07Z" level=info msg="Sync operation to 4f2a9c1 failed: no room" application=argocd/shop`,
		`[pod/controller-0] {"app-namespace":"argocd","application":"shop","level":"info","msg":"Sync operation to 4f2a9c1 failed: no room","time":"2026-03-09T08:19:07Z"}`,
	} {
		line, isRead := ReadLine(text)
		news, _ := line.News()
		if !isRead || line.Application.Namespace+"/"+line.Application.Name != "argocd/shop" || line.Time.IsZero() {
			t.Errorf("%s is read as %+v", text, line)
		}
		if want := (News{Phase: "Failed", Message: "no room"}); news != want || !MayBeNews(text) {
			t.Errorf("%s gives %+v, want %+v", text, news, want)
		}
	}
}
