package mathml

import "strings"

// commands reads a list of names and texts, all parted by spaces.
func commands(list string) map[string]string {
	table := make(map[string]string)
	fields := strings.Fields(list)
	for i := 0; i < len(fields); i += 2 {
		table[fields[i]] = fields[i+1]
	}
	return table
}

func set(list string) map[string]bool {
	members := make(map[string]bool)
	for name := range strings.FieldsSeq(list) {
		members[name] = true
	}
	return members
}

var letters = commands(`
	\alpha α \beta β \gamma γ \delta δ \epsilon ϵ \varepsilon ε \zeta ζ \eta η \theta θ \vartheta ϑ
	\iota ι \kappa κ \lambda λ \mu μ \nu ν \xi ξ \pi π \varpi ϖ \rho ρ \varrho ϱ \sigma σ \varsigma ς
	\tau τ \upsilon υ \phi ϕ \varphi φ \chi χ \psi ψ \omega ω
	\Gamma Γ \Delta Δ \Theta Θ \Lambda Λ \Xi Ξ \Pi Π \Sigma Σ \Upsilon Υ \Phi Φ \Psi Ψ \Omega Ω
	\ell ℓ \hbar ℏ \partial ∂ \nabla ∇ \infty ∞ \emptyset ∅ \varnothing ∅ \top ⊤ \bot ⊥ \intercal ⊺
	\forall ∀ \exists ∃ \neg ¬ \Re ℜ \Im ℑ \prime ′ \dots … \ldots … \cdots ⋯ \vdots ⋮ \ddots ⋱
	\% % \$ $ \# # \& & \_ _ \backslash \`)

var operators = commands(`
	- − * ∗ \ast ∗ \star ⋆ \pm ± \mp ∓ \times × \div ÷ \cdot ⋅ \circ ∘ \bullet ∙ \dagger †
	\odot ⊙ \otimes ⊗ \oplus ⊕ \cup ∪ \cap ∩ \setminus ∖ \wedge ∧ \land ∧ \vee ∨ \lor ∨ \bmod mod
	\le ≤ \leq ≤ \ge ≥ \geq ≥ \ne ≠ \neq ≠ \ll ≪ \gg ≫ \lt < \gt > \lesssim ≲ \gtrsim ≳ \succ ≻ \succeq ⪰ \prec ≺ \preceq ⪯
	\approx ≈ \sim ∼ \simeq ≃ \cong ≅ \equiv ≡ \propto ∝ \triangleq ≜ \coloneqq ≔ \mid ∣ \parallel ∥ \perp ⟂ \colon :
	\in ∈ \notin ∉ \ni ∋ \subset ⊂ \subseteq ⊆ \supset ⊃ \supseteq ⊇
	\to → \rightarrow → \leftarrow ← \gets ← \leftrightarrow ↔ \longrightarrow ⟶ \mapsto ↦ \uparrow ↑ \downarrow ↓
	\Rightarrow ⇒ \Leftarrow ⇐ \Leftrightarrow ⇔ \Longrightarrow ⟹ \implies ⟹ \iff ⟺
	\sum ∑ \prod ∏ \int ∫ \iint ∬ \iiint ∭ \oint ∮ \bigcup ⋃ \bigcap ⋂ \bigotimes ⨂ \bigoplus ⨁`)

// punctuation has no space around it, though MathML would give it some.
var punctuation = commands(`/ / . . ! ! ' ′`)

var accents = commands(`\hat ^ \widehat ^ \bar ¯ \tilde ~ \widetilde ~ \vec → \dot ˙ \ddot ¨ \check ˇ`)

var textSymbols = commands(`\textbackslash \ \backslash \ \textasciitilde ~ \textasciicircum ^ \ldots …`)

var sizes = commands(`\big 1.2em \Big 1.8em \bigg 2.4em \Bigg 3em`)

var functions = set(`
	\sin \cos \tan \cot \sec \csc \arcsin \arccos \arctan \sinh \cosh \tanh \exp \log \ln
	\det \dim \ker \deg \gcd \arg \Pr \min \max \lim \sup \inf`)

func isFunction(token string) bool { return functions[token] || token == `\operatorname` }

// limits are the commands whose scripts go above and below them.
var limits = set(`\sum \prod \bigcup \bigcap \bigotimes \bigoplus \min \max \lim \sup \inf \underbrace \overbrace`)

var spaces = map[string]string{
	`\!`: "-0.167em", `\,`: "0.167em", `\:`: "0.222em", `\;`: "0.278em",
	`\ `: "0.333em", "\\\n": "0.333em", "~": "0.333em", `\quad`: "1em", `\qquad`: "2em",
}

var textStyles = map[string]string{
	`\text`: "", `\textrm`: "", `\mbox`: "",
	`\textbf`: `style="font-weight:bold"`,
	`\textit`: `style="font-style:italic"`,
	`\textsf`: `style="font-family:sans-serif"`,
	`\texttt`: `style="font-family:monospace"`,
}

const opening, closing = `form="prefix"`, `form="postfix"`

var delimiters = map[string]struct{ text, form string }{
	"(": {"(", opening}, ")": {")", closing},
	"[": {"[", opening}, "]": {"]", closing},
	`\{`: {"{", opening}, `\}`: {"}", closing},
	`\lbrace`: {"{", opening}, `\rbrace`: {"}", closing},
	`\langle`: {"⟨", opening}, `\rangle`: {"⟩", closing},
	`\lfloor`: {"⌊", opening}, `\rfloor`: {"⌋", closing},
	`\lceil`: {"⌈", opening}, `\rceil`: {"⌉", closing},
	`\lvert`: {"|", opening}, `\rvert`: {"|", closing},
	`\lVert`: {"‖", opening}, `\rVert`: {"‖", closing},
	"|": {"|", ""}, `\vert`: {"|", ""},
	`\|`: {"‖", ""}, `\Vert`: {"‖", ""},
}

// An alphabet gives the first code points of a style in Unicode's Mathematical
// Alphanumeric Symbols: MathML Core has no other way to style a letter.
type alphabet struct {
	latin, greek, digits rune
	elsewhere            string // pairs of a letter and its form in an older block
}

var alphabets = map[string]alphabet{
	`\mathrm`:     {},
	`\mathit`:     {},
	`\mathbf`:     {latin: 0x1D400, greek: 0x1D6A8, digits: 0x1D7CE},
	`\boldsymbol`: {latin: 0x1D468, greek: 0x1D71C, digits: 0x1D7CE},
	`\bm`:         {latin: 0x1D468, greek: 0x1D71C, digits: 0x1D7CE},
	`\mathcal`:    {latin: 0x1D49C, elsewhere: "BℬEℰFℱHℋIℐLℒMℳRℛeℯgℊoℴ"},
	`\mathbb`:     {latin: 0x1D538, digits: 0x1D7D8, elsewhere: "CℂHℍNℕPℙQℚRℝZℤ"},
	`\mathsf`:     {latin: 0x1D5A0, digits: 0x1D7E2},
	`\mathtt`:     {latin: 0x1D670, digits: 0x1D7F6},
}

func styled(font, text string) string {
	a := alphabets[font]
	return strings.Map(func(r rune) rune {
		if _, after, ok := strings.Cut(a.elsewhere, string(r)); ok && isASCIILetter(r) {
			return []rune(after)[0]
		}
		switch {
		case a.latin != 0 && 'A' <= r && r <= 'Z':
			return a.latin + r - 'A'
		case a.latin != 0 && 'a' <= r && r <= 'z':
			return a.latin + 26 + r - 'a'
		case a.greek != 0 && 'Α' <= r && r <= 'Ω':
			return a.greek + r - 'Α'
		case a.greek != 0 && 'α' <= r && r <= 'ω':
			return a.greek + 26 + r - 'α'
		case a.digits != 0 && '0' <= r && r <= '9':
			return a.digits + r - '0'
		}
		return r
	}, text)
}
