package widget

import (
	"encoding/base64"
	"strings"

	"github.com/gpnb/gpnb/kernel"
)

const (
	panelClass = "gpnb-panel"
	staleClass = "gpnb-stale"
)

// panelStyle holds what the widgets' layouts have no attribute for.
const panelStyle = `<style>
.gpnb-panel .gpnb-stale {opacity: .25}
.gpnb-panel .widget-readout {width: auto; min-width: 7em; max-width: none; text-align: left}
.gpnb-panel .gpnb-caption {line-height: 1.4}
.gpnb-panel .gpnb-copy {float: right; width: auto; margin: 0 0 4px 8px}
.gpnb-panel [role=alert] {border-left: 3px solid #d55e00; padding-left: .6em}
</style>`

// copyButton works in the page, as a widget's button could only tell the kernel.
// It uses execCommand, since navigator.clipboard is missing from a page that is served by plain http.
const copyButton = `<button class="jupyter-button gpnb-copy" title="Copy the covariance, to paste between double quotes" onclick="
getSelection().selectAllChildren(this.parentNode.querySelector('code'));
if (document.execCommand('copy')) this.textContent = 'Copied'">Copy</button>`

func captionHTML(caption string) string {
	return panelStyle + `<div class="gpnb-caption">` + caption + "</div>"
}

// A front end without widgets shows the still picture in the view's own bundle.
// JupyterLab with widgets always picks the view, and once the kernel that made it
// has gone, shows "model not found". So the output before the view is an empty
// element that turns into the picture, and hides the view, whenever the view has no
// live panel in it. That also serves nbconvert's pages, whose widgets need a network.
// Where these rules match nothing or are stripped, the element stays empty.
const standInHTML = `<style>
.jp-OutputArea-child:has(+ * > VIEW):not(:has(+ * LIVE)) .gpnb-still-ID {width: WIDTH; max-width: 100%; content: url(data:image/png;base64,PICTURE)}
.jp-OutputArea-child:has(.gpnb-still-ID) + :has(> VIEW):not(:has(LIVE)) {display: none}
</style><div class="gpnb-still gpnb-still-ID"></div>`

func standIn(id string, f Frame) kernel.Display {
	fill := strings.NewReplacer(
		"VIEW", ".jp-OutputArea-output:is(.lm-Panel, .jupyter-widgets)",
		"LIVE", "."+panelClass+":not(.jupyter-widgets-disconnected)",
		"WIDTH", pixels(f.Width), "ID", id, "PICTURE", base64.StdEncoding.EncodeToString(f.PNG),
	)
	return kernel.Display{Data: map[string][]byte{"text/html": []byte(fill.Replace(standInHTML))}}
}
