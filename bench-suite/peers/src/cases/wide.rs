use super::{Case, experiment, time_once};
use crate::Result;
use crate::measure::Row;

pub const CASE: Case = Case {
    name: "wide",
    title: "Other settings",
    method: "The time for one trial through the harness: the draw, then GD, EGD and a formula step rule \
        for up to 200 steps, and NormGD, Newton and BFGS for up to 20, each scored on a hold-out. \
        Unless a row says otherwise, p = 2, d = 4 and θ* = 0. These have no peers; they show how the \
        cost grows.",
    by_default: true,
    measure: |_| measure(),
};

const METHODS: &str = "[
    { name = 'gd', eta = 1e-4, steps = 200 }, { name = 'egd', eta = 1e-5, steps = 200 },
    { name = 'rule', step = '1e-4 / (1 + grad_norm)', steps = 200 },
    { name = 'normgd', steps = 20 }, { name = 'newton', steps = 20 }, { name = 'bfgs', steps = 20 },
]";

/// The model, its settings, n and the trials.
const SETTINGS: &[(&str, &str, usize, usize)] = &[
    ("glm", "", 50, 10_000),
    ("glm", "", 10_000_000, 4),
    ("glm", "dim = 1", 100_000, 20),
    ("glm", "dim = 3", 100_000, 20),
    ("glm", "dim = 7", 100_000, 20),
    ("glm", "dim = 20", 100_000, 2),
    ("glm", "dim = 200", 10_000, 1),
    ("glm", "power = 1", 100_000, 20),
    ("glm", "power = 3", 100_000, 20),
    ("glm", "power = 4", 100_000, 20),
    ("glm", "power = 5", 100_000, 20),
    ("glm", "power = 5, dim = 7", 100_000, 2),
    ("glm", "signal = 5", 100_000, 20),
    ("glm", "signal = 1, noise = 0", 100_000, 4),
    ("glm", "condition = 100, dim = 8", 100_000, 10),
    ("glm", "tails = 3", 100_000, 20),
    ("gmm", "", 50, 10_000),
    ("gmm", "", 1_000_000, 1),
    ("gmm", "dim = 1", 100_000, 4),
    ("gmm", "dim = 3", 100_000, 4),
    ("gmm", "dim = 7", 100_000, 4),
    ("gmm", "dim = 20", 100_000, 1),
    ("gmm", "dim = 200", 10_000, 1),
    ("gmm", "signal = 5", 100_000, 4),
];

fn measure() -> Result<Vec<Row>> {
    let time = |&(model, settings, n, trials): &(&str, &str, usize, usize)| {
        let experiment = experiment(&format!(
            "seed = 1\ntrials = {trials}\nn = [{n}]\nmodel = {{ name = '{model}', {settings} }}\n\
             protocol = {{ start = 0.5, radius = 0.1 }}\noptimizer = {METHODS}"
        ))?;
        let work = format!("`{model}`, n = {n}, {settings}");
        Ok(Row::ours(work.trim_end_matches(", "), time_once(&experiment)? / trials as f64))
    };
    SETTINGS.iter().map(time).collect()
}
