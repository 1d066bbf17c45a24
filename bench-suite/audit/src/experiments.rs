//! Random experiment files, with claims that are known to be true or false.

use crate::problems::{PROBLEMS, Problem};
use crate::random::Random;

/// Each claim gives its truth as its source.
pub const TRUE: &str = "true";

/// As a hurried user writes one: every setting is plausible, and none was checked.
pub fn hurried(random: &mut Random) -> (Problem, String) {
    let problem = random.pick(&PROBLEMS);
    let from = random.pick(&[100, 256, 1000, 1024, 4096]).min(problem.largest_n / 64);
    let to = (from * random.pick(&[16, 64, 100, 256, 1000])).min(problem.largest_n / 4);
    let protocol = [
        random.pick(&[
            "",
            "",
            "",
            "start = 0.3",
            "start = 0.5",
            "start = 1",
            "start = 2",
            "start = [0.5, 2]",
        ]),
        random.pick(&[
            "",
            "",
            "steps = 30",
            "steps = 100",
            "steps = 300",
            "steps = 1000",
            "steps = 5000",
            "steps = 'n/100'",
            "steps = '20*sqrt(n/d)'",
        ]),
        random.pick(&["", "", "", "", "holdout = 0", "holdout = 0.2"]),
        random.pick(&["", "", "", "", "", "summary = 'mean'", "summary = 'median'"]),
    ];
    let top = format!(
        "trials = {}\nn = {{ from = {from}, to = {to}, factor = {} }}",
        random.pick(&[10, 20, 30, 50, 100]),
        random.pick(&[2, 2, 4])
    );
    let [least, most] = problem.etas;
    let steps =
        StepSizes { gd: [least / 5.0, most * 4.0], egd: [0.0001, 0.05], normgd: [0.1, 1.0] };
    let noise = random.pick(&[1.0, 1.0, 1.0, 0.5, 2.0]);
    (problem, file(random, problem, &top, noise, &protocol.join("\n"), &steps))
}

/// With the default protocol, stable step sizes, 400 trials and over two decades of n.
pub fn sound(random: &mut Random, problem: Problem) -> String {
    let top = format!(
        "trials = 400\nn = {{ from = {}, to = {} }}",
        problem.largest_n / 256,
        problem.largest_n
    );
    let steps = StepSizes { gd: problem.etas, egd: [0.001, 0.005], normgd: [0.25, 0.5] };
    file(random, problem, &top, 1.0, "", &steps)
}

/// The range of η for each method.
struct StepSizes {
    gd: [f64; 2],
    egd: [f64; 2],
    normgd: [f64; 2],
}

fn file(
    random: &mut Random,
    problem: Problem,
    top: &str,
    noise: f64,
    protocol: &str,
    steps: &StepSizes,
) -> String {
    // The one model here without a default radius.
    let radius =
        if problem.model.contains("matrix") { "radius = '2*noise*sqrt(rank*d/n)'" } else { "" };
    let mut text = format!(
        "seed = {}\n{top}\n[model]\n{}\ndim = {}\nnoise = {noise}\n[protocol]\n{protocol}\n{radius}\n",
        random.between([1.0, 1e9]) as u64,
        problem.model,
        random.pick(problem.dimensions),
    );
    for (index, &method) in problem.methods.iter().enumerate() {
        let settings = match method {
            "gd" => format!("eta = {:.2e}", random.between(steps.gd)),
            "egd" => format!(
                "eta = {:.2e}\nbeta = {}",
                random.between(steps.egd),
                random.pick(&[0.8, 0.9, 0.95])
            ),
            "normgd" => format!("eta = {:.2}", random.between(steps.normgd)),
            _ => String::new(),
        };
        text += &format!("[[optimizer]]\nname = '{method}'\n{settings}\n");
        text += &claims(method, problem.error, if index == 0 { problem.fixed_step } else { 0.0 });
    }
    text
}

/// The true claim about each quantity, and the false ones that a user might make instead.
fn claims(method: &str, error: f64, growth: f64) -> String {
    let false_errors =
        [-0.5, -0.25, -0.125].into_iter().filter(|other| (other - error).abs() > 0.06);
    let mut claims: Vec<_> =
        false_errors.map(|other| (format!("error = {other}"), false)).collect();
    claims.extend([
        (format!("error = {error}"), true),
        (format!("iterations = {growth}"), true),
        ("iterations = { at_most = 'log' }".into(), growth == 0.0),
        (format!("iterations = {}", if growth == 0.0 { 0.5 } else { 0.25 }), false),
    ]);
    let table = |(claim, truth)| {
        format!("[[claim]]\noptimizer = '{method}'\n{claim}\nsource = '{truth}'\n")
    };
    claims.into_iter().map(table).collect()
}
