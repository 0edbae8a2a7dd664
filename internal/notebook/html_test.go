package notebook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	m := markdown{dir: t.TempDir(), attachments: map[string]bundle{"a b.png": {"image/png": json.RawMessage(`"AA=="`)}}}
	for _, name := range []string{"p.png", "secret.txt"} {
		if err := os.WriteFile(filepath.Join(m.dir, name), []byte("png"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for source, want := range map[string]string{
		"$a_*$ and $b_*$.":                 `<math><msub><mi>a</mi><mo lspace="0" rspace="0">∗</mo></msub></math> and <math><msub><mi>b</mi><mo lspace="0" rspace="0">∗</mo></msub></math>.`,
		"$$\na\n- b\n$$":                   `<math display="block"><mrow><mi>a</mi><mo>−</mo><mi>b</mi></mrow></math>`,
		`\begin{align}x\end{align}`:        `<math display="block"><mi>x</mi></math>`,
		"$5 or $6, \\$x\\$":                "$5 or $6, $x$",
		"$a\n\nb$":                         "$a</p>\n<p>b$",
		"`$x$` costs $ `$`":                "<code>$x$</code> costs $ <code>$</code>",
		`$\odd<b>$`:                        `<code class="latex" title="unsupported command \odd">\odd&lt;b&gt;</code>`,
		"[a](../d/a.ipynb) `b.ipynb`":      `<a href="../d/a.html">a</a> <code>b.ipynb</code>`,
		"[a](https://example.com/a.ipynb)": `<a href="https://example.com/a.ipynb">a</a>`,
		"![$x$](p.png)":                    `<img src="data:image/png;base64,cG5n" alt="$x$">`,
		"![](attachment:a%20b.png)":        `<img src="data:image/png;base64,AA==" alt="">`,
		"![](secret.txt) \uE0009\uE001":    "<img src=\"secret.txt\" alt=\"\"> \uE0009\uE001",
	} {
		if got := m.render(source); got != "<p>"+want+"</p>\n" {
			t.Errorf("%q:\ngot  %s\nwant %s", source, got, want)
		}
	}
}

func TestPage(t *testing.T) {
	n, err := run(t, "a.go", strings.Join([]string{
		"// %% [markdown]\n// # A `<title>` in *[bold](b.ipynb#A-b)* \\& $x$",
		"print 10%\r99%\x1b[1m<script>",
		`html <div class="gpnb-math">$$ a&lt;b $$</div>`,
		`png "quoted"`,
		"fail <oops> if",
	}, "\n// %%\n"), Options{AllowErrors: true})
	if err != nil {
		t.Fatal(err)
	}
	page := string(n.page())
	for _, want := range []string{
		"<title>A &lt;title&gt; in bold &amp; x</title>",
		`<span id="A-&lt;title&gt;-in-bold-&amp;-x"></span>`,
		`<a href="b.html#A-b">`,
		"<pre class=\"stdout\">\n99%&lt;script&gt;</pre>",
		`<div class="gpnb-math"><math display="block"><mrow><mi>a</mi><mo>&lt;</mo><mi>b</mi></mrow></math></div>`,
		`<img alt="&#34;quoted&#34;" width="300" style="min-width:168px" src="data:image/png;base64,cG5n">`,
		`fail &lt;oops&gt; <span class="keyword">if</span>`,
		"<pre class=\"error\">\n&lt;oops&gt; if</pre>",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestTheTutorialsFormulasConvert(t *testing.T) {
	paths, _ := filepath.Glob("../../notebooks/*.ipynb")
	if len(paths) == 0 {
		t.Fatal("found no tutorials")
	}
	for _, path := range paths {
		n, err := Read(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, failure := range regexp.MustCompile(`<code class="latex".*`).FindAll(n.page(), -1) {
			t.Errorf("%s: %.200s", path, failure)
		}
	}
}
