//! Where EGD converges in the (β, κ) plane.

use flatrate_core::vector::norm;
use flatrate_core::{Budget, run};
use flatrate_models::analytic::QuadraticPower;
use flatrate_optimizers::Egd;
use flatrate_plot::{Axis, Panel, Series, math};
use flatrate_rates::Verdict;
use flatrate_theory::exact::{egd_condition_limit, egd_least_stable_beta, egd_ratio};
use rayon::prelude::*;

use crate::captioned::{Captioned, Check};

const COLUMNS: usize = 99;
const ROWS: usize = 90;
const LARGEST_KAPPA: f64 = 1000.0;
/// A stable run is followed until its error has shrunk by this much, just short of underflow.
const SHRINKAGE: f64 = 1e-40;

/// Whether EGD takes (θᵀAθ)^(q/2), with A = diag(1/κ, 1), most of the way to its minimum.
fn converges(alpha: f64, beta: f64, kappa: f64) -> bool {
    let loss = QuadraticPower::diagonal(&[1.0 / kappa, 1.0], alpha + 2.0);
    let steps = SHRINKAGE.ln() / egd_ratio(alpha, beta).ln();
    let outcome =
        run(&Egd { eta: 0.01, beta }, &loss, &[0.8, 0.6], Budget::steps(steps as usize), |_| ());
    norm(&outcome.theta) < SHRINKAGE.sqrt()
}

struct Map {
    panel: Panel,
    check: Check,
    /// For each run that converged above the limiting κ, the share by which it was above.
    beyond: Vec<f64>,
}

fn map(alpha: f64) -> Map {
    let beta = |column: usize| (column + 1) as f64 / (COLUMNS + 1) as f64;
    let kappa = |row: usize| LARGEST_KAPPA.powf(row as f64 / ROWS as f64);
    let grid =
        (0..=ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (beta(column), kappa(row))));
    let (good, bad): (Vec<_>, Vec<_>) = grid
        .collect::<Vec<_>>()
        .into_par_iter()
        .partition(|&(beta, kappa)| converges(alpha, beta, kappa));
    let stable = |&&(beta, kappa): &&(f64, f64)| beta > egd_least_stable_beta(alpha, kappa);
    let (converged, diverged) =
        (good.iter().filter(stable).count(), bad.iter().filter(stable).count());
    let check = Check {
        statement: math(&format!("EGD converges wherever it is locally stable, for $α = {alpha}$")),
        claimed: format!("{} runs", converged + diverged),
        measured: format!("{converged} runs"),
        verdict: if diverged == 0 { Verdict::Confirmed } else { Verdict::Refuted },
    };
    let excess =
        |&(beta, kappa): &(f64, f64)| Some(kappa / egd_condition_limit(alpha, beta)? - 1.0);
    let beyond = good.iter().filter_map(excess).filter(|&excess| excess > 0.0).collect();
    let boundary = (0..=600).map(|row| LARGEST_KAPPA.powf(f64::from(row) / 600.0));
    let boundary = boundary.map(|kappa| (egd_least_stable_beta(alpha, kappa), kappa));
    let panel =
        Panel::new(Axis::linear(math("scale $β$")), Axis::log(math("condition number $κ$")))
            .title(math(&format!("$f = (θ$^{{T}}$Aθ)^{{{}}}$, $α = {alpha}$", alpha / 2.0 + 1.0)))
            .with(Series::cells("EGD converges", true, good))
            .with(Series::cells("EGD diverges", false, bad))
            .with(Series::guide("exact limit of local stability", boundary).solid());
    Map { panel, check, beyond }
}

/// `egd-stability`
pub fn stability() -> Captioned {
    let maps = [2.0, 4.0].map(map);
    let beyond: Vec<f64> = maps.iter().flat_map(|map| map.beyond.clone()).collect();
    let (panels, checks): (Vec<_>, _) = maps.into_iter().map(|map| (map.panel, map.check)).unzip();
    let caption = format!(
        "Where EGD converges. Each of a panel's {} cells is one run from (0.8, 0.6) with $η = 0.01$ and \
         $A$ = diag(1/$κ$, 1). The line is the exact limit of local stability, $β^{{1/α}}$ = \
         max($α/(α + 2)$, $(κ - 1)/(κ + 1)$). Left of its upright part the ratio of successive errors \
         no longer settles, and some runs converge all the same. Above its curved part, {} runs were \
         still converging when they ended, at a $κ$ at most {:.1}% over the limit.",
        COLUMNS * (ROWS + 1),
        beyond.len(),
        100.0 * beyond.iter().copied().fold(0.0, f64::max)
    );
    Captioned { checks, ..Captioned::new(panels, math(&caption)) }
}
