package cause

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
)

// checkGateway finds a Gateway without an address. Its other failures are handled like those of any custom resource.
func (a *Attempt) checkGateway(o *cluster.Object) *Checked {
	programmed := o.Condition("Programmed")
	isAboutAddress := programmed.Status == metav1.ConditionFalse && strings.HasPrefix(programmed.Reason, "AddressNot")
	// The Gateway API's CRD starts the condition as Unknown, "Waiting for controller".
	isUntouched := o.Whole() && cmp.Or(programmed.Status, metav1.ConditionUnknown) == metav1.ConditionUnknown && !a.ix.ReportsFailure(o)
	hasAddress := len(o.Fields().Texts("status.addresses.value")) > 0 || o.Condition("Ready").Status == metav1.ConditionTrue
	if !isAboutAddress && (!isUntouched || hasAddress) {
		return nil
	}
	lead := "Gateway " + o.Name + " has no address"
	c := &Checked{
		Finding: &Finding{Cause: NoAddress, Text: lead + ".", Culprit: a.blame(o), Evidence: cited(a.citeResource(o))},
		Sign:    Suspicion, Since: o.Meta.CreationTimestamp.Time, symptom: missesAddress,
	}
	switch {
	case o.AwaitsGatewayAddress():
		c.Lacks = loadBalancerController
	case isAboutAddress:
		c.refusedByController(lead, a.ix.CiteAt(o, programmed.LastTransitionTime.Time, cmp.Or(programmed.Message, programmed.Reason)))
	default:
		c.Text, c.Next = lead+", and no controller has programmed it.", "check that the controller of its GatewayClass runs"
		a.addGatewayClass(c, o)
	}
	return c
}

func (a *Attempt) addGatewayClass(c *Checked, gateway *cluster.Object) {
	for _, name := range gateway.Fields().Texts("spec.gatewayClassName") {
		class := cluster.Key{Group: gateway.Group, Ref: bundle.Ref{Kind: "GatewayClass", Name: name}}
		c.Lacks = wantObject{class}
		if a.ix.Living(class) == nil && a.ix.Complete("gatewayclasses."+gateway.Group, "") {
			c.Text += " Its GatewayClass " + a.ix.Quote(name) + " does not exist."
			c.Next = "correct gatewayClassName, or install the controller that provides that class"
		} else {
			c.Text += " Its GatewayClass is " + a.ix.Quote(name) + "."
		}
	}
}
