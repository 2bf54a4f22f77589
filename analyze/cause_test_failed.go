package analyze

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "test-failed", Family: "Helm",
		Meaning: "The release installed, and then one of its chart's tests failed.",
		Next:    "fix what the test logs, or run it again with `helm test --logs`",
	},
	rank: rankHook,
	find: func(s *scene) *diagnosis {
		if s.failure == nil || s.failure.reason != "TestFailed" {
			return nil
		}
		if c := s.firstCrashed(anyContainer); c != nil {
			return s.explainExit(c, "The release installed, but its test "+c.pod.top().ref.Name+" "+c.exitWords()+".")
		}
		return s.explainHookWithoutCrash("The release installed, but its test")
	},
})
