//! Any text as ASCII that LaTeX compiles without a package.

use flatrate_plot::Level;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Each character is followed by its command in a formula.
const SYMBOLS: &str = "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta \
    ιiota κkappa λlambda μmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon φphi \
    ϕphi χchi ψpsi ωomega ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi \
    ΩOmega ×times ÷div ±pm ∓mp ·cdot ⋅cdot ∙bullet •bullet ∘circ ∗ast ⋆star ★star ≤le ⩽le ≥ge ⩾ge \
    ≪ll ≫gg ≈approx ∼sim ≃simeq ≅cong ≡equiv ≍asymp ∝propto ≺prec ≻succ ⪯preceq ⪰succeq ∞infty \
    ∇nabla ∂partial √surd ∑sum ∏prod ∫int ℓell ℏhbar ℵaleph →to ←gets ↔leftrightarrow ↑uparrow \
    ↓downarrow ↗nearrow ↘searrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ↦mapsto ‖Vert ∥parallel \
    ∣mid ∈in ∋ni ⊂subset ⊃supset ⊆subseteq ⊇supseteq ∪cup ∩cap ∅emptyset ∀forall ∃exists ¬neg \
    ∧wedge ∨vee ⊕oplus ⊗otimes ⊙odot ⊤top ⊥perp ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil \
    †dagger ‡ddagger";
/// Each character is followed by its spelling in text.
const LETTERS: &str = r#"&\& %\% #\# _\_ {\{ }\} $\${} \\textbackslash{} ~\textasciitilde{}
    ^\textasciicircum{} "\texttt{"} −${-}$ <${<}$ >${>}$ |${|}$ °${}^\circ$ ′${}'$ ⁄/ ∕/ ‐-
    –\textendash{} —\textemdash{} ‘` ’' “`` ”'' ¡\textexclamdown{} ¿\textquestiondown{} §\S{} ¶\P{}
    £\pounds{} ß\ss{} æ\ae{} Æ\AE{} œ\oe{} Œ\OE{} ø\o{} Ø\O{} ł\l{} Ł\L{} ı\i{}
    €\texteuro{} ¥\textyen{} ©\copyright{} ®\textregistered{} ‰\textperthousand{}
    ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΧX οo"#;
/// A combining mark, with its command in text and in a formula.
const ACCENTS: [(char, Option<&str>, Option<&str>); 15] = [
    ('\u{300}', Some("`"), Some("grave")),
    ('\u{301}', Some("'"), Some("acute")),
    ('\u{302}', Some("^"), Some("hat")),
    ('\u{303}', Some("~"), Some("tilde")),
    ('\u{304}', Some("="), Some("bar")),
    ('\u{305}', Some("="), Some("bar")),
    ('\u{306}', Some("u"), Some("breve")),
    ('\u{307}', Some("."), Some("dot")),
    ('\u{308}', Some("\""), Some("ddot")),
    ('\u{30a}', Some("r"), Some("mathring")),
    ('\u{30b}', Some("H"), None),
    ('\u{30c}', Some("v"), Some("check")),
    ('\u{327}', Some("c"), None),
    ('\u{338}', None, Some("not")),
    ('\u{20d7}', None, Some("vec")),
];
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴴᵀᵝᵞᵟᶿ";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ";

pub fn at_level(level: Level, latex: String) -> String {
    match level {
        Level::Base => latex,
        Level::Raised => format!("\\textsuperscript{{{latex}}}"),
        Level::Lowered => format!("\\textsubscript{{{latex}}}"),
    }
}

/// A character that LaTeX's own fonts lack is shown by its code, as in `[U+4E2D]`.
pub fn spell(text: &str, formula: bool) -> String {
    let letters: Vec<char> = text.nfc().collect();
    let stretches = letters.chunk_by(|&a, &b| level(a) == level(b)).map(|stretch| {
        let clusters = stretch.chunk_by(|_, &next| is_combining_mark(next));
        let spelt = clusters.map(|cluster| {
            let code = |&letter: &char| format!("[U+{:04X}]", u32::from(letter));
            accented(cluster, formula).unwrap_or_else(|| cluster.iter().map(code).collect())
        });
        at_level(level(stretch[0]), spelt.collect())
    });
    stretches.collect()
}

fn level(letter: char) -> Level {
    match () {
        () if RAISED.contains(letter) => Level::Raised,
        () if LOWERED.contains(letter) => Level::Lowered,
        () => Level::Base,
    }
}

/// A character and the marks that follow it.
fn accented(cluster: &[char], formula: bool) -> Option<String> {
    if let [letter] = *cluster
        && let Some(latex) = plain(letter, formula)
    {
        return Some(latex);
    }
    // This takes é apart, and makes 𝜃, ℝ and ½ of plain characters.
    let parts: Vec<char> = cluster.iter().copied().nfkd().collect();
    let [base, mark] = parts[..] else {
        return parts.iter().map(|&part| plain(part, formula)).collect();
    };
    let Some(&(_, in_text, in_formula)) = ACCENTS.iter().find(|accent| accent.0 == mark) else {
        return Some(plain(base, formula)? + &plain(mark, formula)?);
    };
    let symbol = look_up(SYMBOLS, base).map(|name| format!("\\{name}"));
    match in_text.filter(|_| base.is_ascii_alphabetic()) {
        Some(accent) => Some(format!("\\{accent}{{{base}}}")),
        None => {
            let is_safe = base.is_ascii_alphanumeric() || "=<>".contains(base);
            let base = symbol.or(is_safe.then(|| base.into()))?;
            Some(format!("${{\\{}{{{base}}}}}$", in_formula?))
        }
    }
}

fn plain(letter: char, formula: bool) -> Option<String> {
    let symbol = || look_up(SYMBOLS, letter).map(|name| format!("${{\\{name}}}$"));
    match letter {
        _ if formula && letter.is_ascii_alphabetic() => Some(format!("${letter}$")),
        _ if letter.is_whitespace() => Some(" ".into()),
        _ => (look_up(LETTERS, letter).map(String::from).or_else(symbol))
            .or(letter.is_ascii_graphic().then(|| letter.into())),
    }
}

fn look_up(table: &'static str, letter: char) -> Option<&'static str> {
    table.split_whitespace().find_map(|entry| entry.strip_prefix(letter))
}
