//! The leaderboard's tables, each with the note that says how to read it.

use flatrate_plot::{Text, math};
use flatrate_rates::Estimate;

use super::standings::{PAPERS, typical};
use super::{CAP, Results, Run, SIGNALS, SMALL_N, score};
use crate::Table;
use crate::numbers::{fixed, interval_by, significant};

/// A table under a title, and what a reader must know about it.
pub struct Section {
    /// The table, with its title.
    pub table: Table,
    /// How its figures are made.
    pub note: String,
}

/// A single trial has no interval.
fn one_decimal(estimate: Estimate, trials: usize) -> String {
    if trials == 1 {
        return fixed(estimate.value, 1);
    }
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
             many misses costs more than is shown. Time is the wall time to the radius over that \
             of one gradient pass, on one thread and real passes, with n at most {SMALL_N}. \
             The error is the median over all trials."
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
        coordinates(results),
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
        "time, in passes",
        "selected error / radius",
        "missed",
        "diverged",
    ]);
    for (rank, method) in (1..).zip(results.ranking(scenarios)) {
        let trials = results.runs[method][scenarios[0]].len();
        let tuned = typical(&results.runs[method], scenarios, |run| score(run.passes_if_tuned));
        let time = typical(&results.times[method], scenarios, |time| *time);
        table.push([
            rank.to_string(),
            results.label(method).to_owned(),
            one_decimal(results.passes(method, scenarios), trials),
            one_decimal(tuned, trials),
            one_decimal(time, results.times[method][scenarios[0]].len()),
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
    let largest = results.scenarios.iter().map(|scenario| scenario.size.n).max().unwrap_or(0);
    let large = Text::from("no signal, n = ") + rows(largest);
    let header = ["against", "whole suite", "no signal", "middle", "strong"].map(Text::from);
    let mut table = Table::new(header.into_iter().chain([large]));
    for rival in all_methods(results).into_iter().filter(|rival| *rival != auto) {
        let by_signal = SIGNALS.map(|signal| results.scenarios(&[rival], |s| s.has_signal(signal)));
        let large = results.scenarios(&[rival], |s| s.has_signal("none") && s.size.n == largest);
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
    for (index, scenario) in results.scenarios.iter().enumerate() {
        let size = &scenario.size;
        let passes = |method| results.median(method, index, Run::passes);
        // Two errors that are both 0 up to rounding are a tie.
        let selected = |run: &Run| run.record.error_selected.max(1e-6 * size.radius);
        let error = |method| results.error_in(method, index);
        let able = PAPERS.map(|label| results.index(label));
        let able = able.into_iter().filter(|&method| results.can_run(method, index));
        let best = able.min_by(|&a, &b| error(a).total_cmp(&error(b))).unwrap_or(auto);
        table.push([
            scenario.name.clone().into(),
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

fn coordinates(results: &Results) -> Section {
    let names = results.coordinates.iter().map(|(name, _)| *name);
    let mut table = Table::new(["method"].into_iter().chain(names));
    for method in all_methods(results) {
        let scenarios = results.scenarios(&[method], |_| true);
        let passes = results.coordinates.iter().map(|(_, passes)| {
            fixed(typical(&passes[method], &scenarios, |passes| score(*passes)).value, 1)
        });
        table.push([results.label(method).to_owned()].into_iter().chain(passes));
    }
    Section {
        table: table.title("Origin and units"),
        note: format!(
            "Passes on the same {} trials of each scenario, with n at most {SMALL_N}, in four sets \
             of coordinates and with no new tuning. A method that owes nothing to the origin or to \
             units has one figure in all.",
            results.times[results.index("auto")][0].len()
        ),
    }
}

fn settings(results: &Results) -> Section {
    let mut table = Table::new(["setting for the whole suite", "median of the grid", "worst"]);
    for tuned in results.tuned.iter().filter(|tuned| tuned.grid.len() > 1) {
        let chosen = &tuned.grid[tuned.chosen];
        let ratios: Vec<f64> = tuned.grid.iter().map(|point| point.score / chosen.score).collect();
        let middle = flatrate_rates::median(&ratios).unwrap_or(f64::NAN);
        let worst = ratios.into_iter().fold(1.0, f64::max);
        table.push([chosen.label.clone(), fixed(middle, 2), fixed(worst, 2)]);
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
    for (index, scenario) in results.scenarios.iter().enumerate() {
        let cells =
            methods.iter().map(|&m| plain(results.median(m, index, measure), |x| x.to_string()));
        table.push([scenario.name.clone()].into_iter().chain(cells));
    }
    table
}
