package analyze

import "fmt"

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "image-pull-slow", Family: "Image",
		Meaning: "Pulling images took half or more of the attempt's time, even if the pod is healthy now.",
		Next:    "pre-pull the image, or check the registry's throughput from the nodes",
	},
	rank: rankStart + 90,
	find: func(s *scene) *diagnosis {
		if !s.pullsAteTheBudget() {
			return nil
		}
		p := s.pulls[0]
		d := &diagnosis{culprit: p.culprit()}
		switch {
		case s.failure == nil:
			d.text = "The image is still downloading: " + s.pullShare() + "."
		case p.unfinished() || p.finished != nil && p.finished.first.After(s.window.end):
			d.text = fmt.Sprintf("The image was still downloading when %s gave up: %s.", s.unit.waiter(), s.pullShare())
		default:
			d.text = "Pulling images left the pod too little time to start: " + s.pullShare() + "."
		}
		if p.began != nil && p.finished == nil {
			d.evidence = append(d.evidence, s.citeEventAs(p.began, "the pull began, and had not ended "+span(interval{p.began.first, s.now}.length())+" later"))
		} else if p.finished != nil {
			d.evidence = append(d.evidence, s.citeEvent(p.finished))
		}
		return d
	},
})

// pullShare puts the pulls' share of the attempt into words.
func (s *scene) pullShare() string {
	busy, _ := s.pullTime()
	if timeout := s.unit.timeout; timeout > 0 {
		return fmt.Sprintf("%s of the %s timeout", span(min(busy, timeout)), span(timeout))
	}
	return fmt.Sprintf("%s of the attempt's %s", span(busy), span(s.window.length()))
}
