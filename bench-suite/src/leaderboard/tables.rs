//! The leaderboard's tables, each with the note that says how to read it.

use flatrate_plot::{Text, math};
use flatrate_rates::Estimate;
use flatrate_report::Table;

use super::measure::{FRAMES, Results, Run, SMALL_N};
use super::race::score;
use super::scenarios::{CAP, LARGE, Signal};
use super::standings::{PAPERS, typical};
use crate::report::numbers::{fixed, interval_by, significant};

/// A table under a title, and what a reader must know about it.
pub struct Section {
    /// The table, with its title.
    pub table: Table,
    /// How its figures are made.
    pub note: String,
}

fn one_decimal(estimate: Estimate) -> String {
    interval_by(estimate, |value| fixed(value, 1))
}

fn two_decimals(estimate: Estimate) -> String {
    interval_by(estimate, |value| fixed(value, 2))
}

/// A dash where there is nothing to show.
fn plain(value: f64, print: impl Fn(f64) -> String) -> String {
    if value.is_nan() { "-".to_owned() } else { print(value) }
}

fn percent(share: f64) -> String {
    format!("{}%", fixed(100.0 * share, 1))
}

fn rows(n: usize) -> Text {
    if n.is_power_of_two() { math(&format!("2^{{{}}}", n.ilog2())) } else { n.to_string().into() }
}

/// Every table, the ranking first.
pub fn sections(results: &Results) -> Vec<Section> {
    let all = results.scenarios(&[], |_| true);
    let with_em = results.scenarios(&[results.index("em")], |_| true);
    let mut sections = vec![Section {
        table: ranking(results, &all).title("Ranking"),
        note: format!(
            "Each figure is the geometric mean over the scenarios of the median over trials, with \
             a 95% interval. A run that misses the radius counts as {CAP} passes, so a method with \
             many misses costs more than is shown. Time is on real passes and one thread, with n \
             at most {SMALL_N}. The error is the median over all trials."
        ),
    }];
    if (1..all.len()).contains(&with_em.len()) {
        sections.push(Section {
            table: ranking(results, &with_em).title("Ranking where there is an EM step"),
            note: format!("The same for the {} scenarios that all methods can run.", with_em.len()),
        });
    }
    let by_scenario = |title, note: &str, measure: fn(&Run) -> f64| Section {
        table: by_scenario(results, measure).title(title),
        note: note.to_owned(),
    };
    sections.extend([
        auto_overall(results),
        auto_by_scenario(results),
        frames(results),
        settings(results),
        by_scenario("Passes by scenario", "Medians.", Run::passes),
        by_scenario(
            "Passes by scenario, tuned for each",
            "Medians, with the point of the grid that was best on the scenario's tuning trials.",
            |run| score(run.passes_if_tuned),
        ),
    ]);
    sections
}

fn ranking(results: &Results, scenarios: &[usize]) -> Table {
    let mut table = Table::new([
        "rank",
        "method",
        "passes to the radius",
        "tuned per scenario",
        "time, µs",
        "selected error / radius",
        "missed",
        "diverged",
    ]);
    for (rank, method) in (1..).zip(results.ranking(scenarios)) {
        let tuned = typical(&results.runs[method], scenarios, |_, run| score(run.passes_if_tuned));
        let time = Results::side(&results.seconds, method, scenarios, |seconds| 1e6 * seconds);
        table.push([
            rank.to_string(),
            results.label(method).to_owned(),
            one_decimal(results.passes(method, scenarios)),
            one_decimal(tuned),
            interval_by(time, significant),
            two_decimals(results.error(method, scenarios)),
            percent(results.share(method, scenarios, |run| !run.arrived())),
            percent(results.diverged(method, scenarios)),
        ]);
    }
    table
}

/// The methods by their passes on all that they can run, the control among them.
fn all_methods(results: &Results) -> Vec<usize> {
    let mut methods = results.ranking(&results.scenarios(&[], |_| true));
    let partial = |method: &usize| !results.scenarios(&[*method], |_| true).is_empty();
    let rest: Vec<_> = (0..results.runs.len()).filter(|m| !methods.contains(m)).collect();
    methods.extend(rest.into_iter().filter(partial));
    methods
}

fn auto_overall(results: &Results) -> Section {
    let auto = results.index("auto");
    let large = Text::from("no signal, n = ") + rows(LARGE.min(results.choices.largest_n));
    let header = ["against", "whole suite", "no signal", "middle", "strong"].map(Text::from);
    let mut table = Table::new(header.into_iter().chain([large]));
    for rival in all_methods(results).into_iter().filter(|rival| *rival != auto) {
        let by_signal =
            Signal::ALL.map(|signal| results.scenarios(&[rival], |s| s.signal == signal));
        let large = results.scenarios(&[rival], |s| s.signal == Signal::None && s.n == LARGE);
        let sets =
            [results.scenarios(&[rival], |_| true)].into_iter().chain(by_signal).chain([large]);
        let cells = sets.map(|scenarios| {
            let ratio = results.ratio([auto, rival], &scenarios, Run::passes);
            plain(ratio.value, |_| two_decimals(ratio))
        });
        table.push([results.label(rival).to_owned()].into_iter().chain(cells));
    }
    Section {
        table: table.title("The passes of auto, as a share of each other method's"),
        note: "Ratios on the same trial: the geometric mean of their medians, over the scenarios \
               that both methods can run."
            .to_owned(),
    }
}

fn auto_by_scenario(results: &Results) -> Section {
    let (auto, lbfgs) = (results.index("auto"), results.index("lbfgs"));
    let mut table = Table::new([
        "scenario",
        "n",
        "radius",
        "passes / lbfgs",
        "auto missed",
        "most accurate of the six",
        "error / theirs",
        "the same, paired",
    ]);
    for (index, (scenario, _)) in results.suite.scenarios.iter().enumerate() {
        let size = results.size(index);
        let passes = |method| results.median(method, index, Run::passes);
        // Two errors that are both 0 up to rounding are a tie.
        let selected = |run: &Run| run.record.error_selected.max(1e-6 * size.radius);
        let error = |method| results.error_in(method, index);
        let able = PAPERS.map(|label| results.index(label));
        let able = able.into_iter().filter(|&method| results.suite.runs(method, index));
        let best = able.min_by(|&a, &b| error(a).total_cmp(&error(b))).unwrap_or(auto);
        table.push([
            scenario.name().into(),
            rows(size.n),
            significant(size.radius).into(),
            fixed(passes(auto) / passes(lbfgs), 2).into(),
            percent(results.share(auto, &[index], |run| !run.arrived())).into(),
            results.label(best).into(),
            fixed(error(auto) / error(best), 2).into(),
            two_decimals(results.ratio([auto, best], &[index], selected)).into(),
        ]);
    }
    Section {
        table: table.title("auto by scenario"),
        note: "Ratios of medians (of mean errors for d = 1 without signal). \
               The error is the selected one, against the least median among the \
               papers' six methods. That least is picked on these same trials, so noise favours \
               it; the last column is the median ratio on the same trial, with its interval."
            .to_owned(),
    }
}

fn frames(results: &Results) -> Section {
    let mut table = Table::new(["method"].into_iter().chain(FRAMES.map(|(name, _)| name)));
    for method in all_methods(results) {
        let scenarios = results.scenarios(&[method], |_| true);
        let passes = |grid| fixed(Results::side(grid, method, &scenarios, score).value, 1);
        table.push(
            [results.label(method).to_owned()].into_iter().chain(results.framed.iter().map(passes)),
        );
    }
    Section {
        table: table.title("Origin and units"),
        note: format!(
            "Passes on the same {} trials of each scenario, with n at most {SMALL_N}, in four sets \
             of coordinates and with no new tuning. A method that owes nothing to the origin or to \
             units has one figure in all.",
            results.effort.side
        ),
    }
}

fn settings(results: &Results) -> Section {
    let mut table = Table::new(["setting for the whole suite", "median of the grid", "worst"]);
    for (method, tuned) in results.suite.methods().iter().zip(&results.tuned) {
        if method.points.len() > 1 {
            let middle = flatrate_rates::median(&tuned.sensitivity).unwrap_or(f64::NAN);
            let worst = tuned.sensitivity.iter().copied().fold(1.0, f64::max);
            table.push([
                method.points[tuned.overall].label.clone(),
                fixed(middle, 2),
                fixed(worst, 2),
            ]);
        }
    }
    Section {
        table: table.title("Tuned settings"),
        note: "The passes of other points of each grid on the tuning trials, as a multiple of the \
               chosen point's."
            .to_owned(),
    }
}

fn by_scenario(results: &Results, measure: fn(&Run) -> f64) -> Table {
    let methods = all_methods(results);
    let labels = methods.iter().map(|&method| results.label(method));
    let mut table = Table::new(["scenario"].into_iter().chain(labels));
    for (index, (scenario, _)) in results.suite.scenarios.iter().enumerate() {
        let cells =
            methods.iter().map(|&m| plain(results.median(m, index, measure), |x| x.to_string()));
        table.push([scenario.name()].into_iter().chain(cells));
    }
    table
}
