//! Figures of runs on losses without data.

use flatrate::report::method_line;
use flatrate_core::vector::norm;
use flatrate_core::{Objective, Path};
use flatrate_models::analytic::{DiagonalPowers, NormPower, Powell, SquaredQuartic};
use flatrate_optimizers::{Bfgs, Egd, Gd, Newton};
use flatrate_plot::{Axis, Panel, Series, Text, math};
use flatrate_theory::exact::{bfgs_ratios, egd_ratio, newton_ratio};

use crate::captioned::{Captioned, Check};

/// The settings of the EGD paper's Figure 2.
const EGD: Egd = Egd { eta: 0.01, beta: 0.9 };
const STEPS: usize = 200;

fn errors(path: &Path) -> Vec<f64> {
    path.iterates.iter().map(|theta| norm(theta)).collect()
}

fn by_step(values: impl IntoIterator<Item = f64>) -> impl Iterator<Item = (f64, f64)> {
    (0..).map(f64::from).zip(values)
}

fn panel(title: &str, y: &str) -> Panel {
    Panel::new(Axis::linear(math("iteration $t$")), Axis::log(math(y))).title(math(title))
}

/// A line that shrinks by `ratio` a step, `lift` times above the second half of `values`.
fn geometric_guide(label: impl Into<Text>, ratio: f64, values: &[f64], lift: f64) -> Series {
    let (last, height) = ((values.len() - 1) as f64, lift * values[values.len() - 1]);
    Series::guide(label, [0.5 * last, last].map(|t| (t, height * ratio.powf(t - last))))
}

/// `egd-1`
pub fn gd_against_egd() -> Captioned {
    let (panels, checks): (Vec<_>, _) = [(2, 2.5), (4, 1.35)]
        .into_iter()
        .map(|(p, lift)| {
            let (q, alpha) = (2 * p, 2 * p - 2);
            let loss = NormPower::unit(1, q.into());
            let gd = errors(&Path::of(&Gd { eta: EGD.eta }, &loss, &[1.0], STEPS));
            let egd = errors(&Path::of(&EGD, &loss, &[1.0], STEPS));
            let ratio = egd_ratio(alpha.into(), EGD.beta);
            let panel =
                panel(&format!("$p = {p}$: $f(θ) = θ^{{{q}}}/{q}$"), "error $|θ_{t} - θ*|$")
                    .with(method_line("gd", by_step(gd)))
                    .with(method_line("egd", by_step(egd.clone())))
                    .with(geometric_guide(math(&format!("$β^{{t/{alpha}}}$")), ratio, &egd, lift));
            let statement =
                format!("EGD on $θ^{{{q}}}/{q}$ shrinks the error by $β^{{1/{alpha}}}$ a step");
            (panel, Check::ratio(math(&statement), ratio, &egd))
        })
        .unzip();
    let caption = format!(
        "GD against EGD on $θ^{{2p}}/(2p)$, from $θ_{{0}} = 1$ with $η = {}$ and $β = {}$. EGD converges \
         linearly, at the predicted rate (dashed); GD converges sub-linearly.",
        EGD.eta, EGD.beta
    );
    Captioned { checks, ..Captioned::new(panels, math(&caption)) }
}

/// `egd-2`
pub fn egd_settings() -> Captioned {
    let family = |title: String, members: [(String, Egd); 5]| {
        let lines = members.iter().enumerate().map(|(index, (label, egd))| {
            let path = Path::of(egd, &NormPower::unit(1, 4.0), &[1.0], STEPS);
            Series::line(math(label), by_step(errors(&path))).shade(index, members.len())
        });
        panel(&title, "error $|θ_{t} - θ*|$").with_all(lines)
    };
    let betas =
        [0.7, 0.8, 0.9, 0.95, 0.99].map(|beta| (format!("$β = {beta}$"), Egd { beta, ..EGD }));
    let etas = [-2, -3, -4, -5, -6]
        .map(|power| (format!("$η = 10^{{{power}}}$"), Egd { eta: 10_f64.powi(power), ..EGD }));
    let panels = [
        family(format!("Effect of $β$, at $η = {}$", EGD.eta), betas),
        family(format!("Effect of $η$, at $β = {}$", EGD.beta), etas),
    ];
    let caption = "EGD on $θ^{4}/4$ from $θ_{0} = 1$. (a) A smaller $β$ gives a faster linear rate. (b) A \
        smaller $η$ leaves the rate as it is, and adds a burn-in while the step size grows.";
    Captioned::new(panels, math(caption))
}

/// `egd-inhomogeneous`
pub fn inhomogeneous() -> Captioned {
    let diagonal = DiagonalPowers { alphas: vec![2.0, 3.0, 4.0] };
    let path = Path::of(&EGD, &diagonal, &[0.9, 0.8, 0.7], STEPS);
    let title = "$f = θ_{1}^{4} + θ_{2}^{6} + θ_{3}^{8}$";
    let mut left = coordinates(title, &path);
    let mut checks = Vec::new();
    for (index, alpha) in diagonal.alphas.iter().map(|half| 2.0 * half - 2.0).enumerate() {
        let (ratio, sizes) = (egd_ratio(alpha, EGD.beta), coordinate(&path, index));
        let label =
            if index == 0 { math("$β^{t/2}$, $β^{t/4}$, $β^{t/6}$") } else { Text::default() };
        left = left.with(geometric_guide(label, ratio, &sizes, 1.7));
        let statement =
            format!("Corollary 4: coordinate {} shrinks by $β^{{1/{alpha}}}$ a step", index + 1);
        checks.push(Check::ratio(math(&statement), ratio, &sizes));
    }
    let mut coupled = Path::of(&EGD, &SquaredQuartic, &[0.9, 0.8], STEPS);
    // One iterate outside the unit ball shows the blow-up; the later ones would flatten the rest.
    let inside = coupled.iterates.iter().rposition(|theta| norm(theta) < 1.0).unwrap_or(STEPS);
    coupled.iterates.truncate(inside + 2);
    let panels = [
        left,
        eigenvalues(&diagonal, &path),
        coordinates("$f = (θ_{1}^{2} + θ_{2}^{4})^{2}$", &coupled),
        eigenvalues(&SquaredQuartic, &coupled),
    ];
    let caption = format!(
        "EGD on losses that are not homogeneous, with $η = {}$ and $β = {}$. The dashed line in (b) and \
         (d) is the largest curvature at which a step is stable. (a, b) On the diagonal loss of \
         Corollary 4 each coordinate has its own linear rate, and every eigenvalue of the Hessian \
         falls as $β^{{t}}$. (c, d) On the coupled loss that the paper leaves open, the largest \
         eigenvalue falls more slowly and crosses that line; the run ends as “{}” at step {}.",
        EGD.eta,
        EGD.beta,
        coupled.outcome.status.name(),
        coupled.outcome.steps
    );
    Captioned { checks, ..Captioned::new(panels, math(&caption)) }
}

fn coordinate(path: &Path, index: usize) -> Vec<f64> {
    path.iterates.iter().map(|theta| theta[index].abs()).collect()
}

fn coordinates(title: &str, path: &Path) -> Panel {
    panel(title, "size of the coordinate").with_all((0..path.iterates[0].len()).map(|index| {
        Series::line(math(&format!("$|θ_{{{}}}|$", index + 1)), by_step(coordinate(path, index)))
            .shade(index, 3)
    }))
}

fn eigenvalues(loss: &dyn Objective, path: &Path) -> Panel {
    let spectrum = |theta: &Vec<f64>| {
        let ascending = loss.hessian(theta).self_adjoint_eigenvalues(faer::Side::Lower);
        ascending.unwrap_or_else(|_| vec![f64::NAN; theta.len()])
    };
    let spectra: Vec<_> = path.iterates.iter().map(spectrum).collect();
    let ranked =
        |rank: usize| spectra.iter().map(move |spectrum| spectrum[spectrum.len() - 1 - rank]);
    let lines = (0..loss.dim()).map(|rank| {
        Series::line(math(&format!("$λ_{{{}}}$", rank + 1)), by_step(ranked(rank))).shade(rank, 3)
    });
    let limit = (0..spectra.len() as i32).map(|t| 2.0 * EGD.beta.powi(t) / EGD.eta);
    let limit = Series::guide(math("$2β^{t}/η$"), by_step(limit));
    panel("Its Hessian along the path", "eigenvalue").with_all(lines).with(limit)
}

/// `powell`
pub fn powell() -> Captioned {
    const STEPS: usize = 20;
    let ratio = newton_ratio(4.0);
    let bfgs_limit = bfgs_ratios(4.0).nth(100).unwrap_or(f64::NAN);
    let newton = errors(&Path::of(&Newton, &Powell, &Powell::START, STEPS));
    let bfgs = errors(&Path::of(&Bfgs, &Powell, &Powell::START, STEPS));
    let ratios = |errors: &[f64]| {
        by_step(errors.windows(2).map(|pair| pair[1] / pair[0]).collect::<Vec<_>>())
    };
    let panels = [
        panel("Powell's singular function", "error $‖θ_{t} - θ*‖$")
            .with(method_line("newton", by_step(newton.clone())))
            .with(method_line("bfgs", by_step(bfgs.clone())))
            .with(geometric_guide(math("$(2/3)^{t}$"), ratio, &newton, 1.6)),
        Panel::new(Axis::linear(math("iteration $t$")), Axis::linear("next error / error"))
            .title("Contraction in each step")
            .with(method_line("newton", ratios(&newton)))
            .with(method_line("bfgs", ratios(&bfgs)))
            .with(Series::level("2/3", ratio))
            .with(Series::level(math("root of $ρ^{3} + ρ^{2} = 1$"), bfgs_limit).dotted()),
    ];
    let caption = "Powell's function from (3, −1, 0, 1). The Hessian is singular at the minimum, so Newton's \
        method converges only linearly: after its first step, each one shrinks the error by 2/3.";
    let checks = vec![
        Check::ratio(
            "Newton on Powell's function shrinks the error by 2/3 a step".into(),
            ratio,
            &newton,
        ),
        Check::ratio(
            math("BFGS there shrinks it by the root of $ρ^{3} + ρ^{2} = 1$"),
            bfgs_limit,
            &bfgs,
        ),
    ];
    Captioned { checks, ..Captioned::new(panels, math(caption)) }
}
