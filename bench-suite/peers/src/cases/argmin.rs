use argmin::core::{CostFunction, Error, Executor, Gradient, IterState, Solver};
use argmin::solver::landweber::Landweber;
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use flatrate_core::vector::{add_scaled, dot, norm};
use flatrate_core::{Budget, Objective, Optimizer, Path, Route, Seed, Settings, run};
use flatrate_optimizers::Gd;

use super::{Case, draw, loss};
use crate::Result;
use crate::measure::{AGREEMENT, Row, Timing, best};

pub const CASE: Case = Case {
    name: "argmin",
    title: "The argmin crate",
    method: "Whole runs at d = 4, n = 2¹⁴ and ‖θ*‖ = 1, by real passes: 100 steps of GD (argmin's \
        Landweber), and L-BFGS until the gradient's norm is below 10⁻⁶. argmin brings no model, so \
        it runs once on a loss in plain Rust, as its users would write one, and once on ours, which \
        compares the solvers alone. Its Newton's method needs a linear algebra back end, and its BFGS \
        has a line search that the papers' lacks; neither is timed.",
    by_default: true,
    measure: |_| measure(),
};

const DIM: usize = 4;
const ETA: f64 = 0.01;
const STEPS: usize = 100;
const SMALL_GRADIENT: f64 = 1e-6;

#[derive(Clone, Copy)]
enum Problem<'a> {
    PlainGlm(&'a [([f64; DIM], f64)]),
    PlainGmm(&'a [([f64; DIM], f64)]),
    Ours(&'a dyn Objective),
}

impl CostFunction for Problem<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, theta: &Vec<f64>) -> std::result::Result<f64, Error> {
        fn mean(rows: &[([f64; DIM], f64)], theta: &[f64], loss: impl Fn(f64, f64) -> f64) -> f64 {
            rows.iter().map(|(x, y)| loss(dot(x, &theta[..DIM]), *y)).sum::<f64>()
                / rows.len() as f64
        }
        Ok(match *self {
            Self::PlainGlm(rows) => mean(rows, theta, |z, y| (z * z - y).powi(2) / 2.0),
            Self::PlainGmm(rows) => {
                dot(theta, theta) / 2.0 - mean(rows, theta, |z, _| z.cosh().ln())
            }
            Self::Ours(loss) => loss.value(theta),
        })
    }
}

impl Gradient for Problem<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, theta: &Vec<f64>) -> std::result::Result<Vec<f64>, Error> {
        fn mean(
            rows: &[([f64; DIM], f64)],
            theta: &[f64],
            slope: impl Fn(f64, f64) -> f64,
        ) -> [f64; DIM] {
            let mut sum = [0.0; DIM];
            rows.iter()
                .for_each(|(x, y)| add_scaled(&mut sum, slope(dot(x, &theta[..DIM]), *y), x));
            sum.map(|sum| sum / rows.len() as f64)
        }
        let mut gradient = theta.clone();
        match *self {
            Self::PlainGlm(rows) => {
                gradient = mean(rows, theta, |z, y| 2.0 * (z * z - y) * z).into()
            }
            Self::PlainGmm(rows) => {
                add_scaled(&mut gradient, -1.0, &mean(rows, theta, |z, _| z.tanh()))
            }
            Self::Ours(loss) => loss.gradient(theta, &mut gradient),
        }
        Ok(gradient)
    }
}

type State = IterState<Vec<f64>, Vec<f64>, (), (), (), f64>;

fn solve<'a>(
    problem: Problem<'a>,
    solver: impl Solver<Problem<'a>, State>,
    start: &[f64],
) -> Result<Vec<f64>> {
    let executor = Executor::new(problem, solver);
    let end =
        executor.configure(|state| state.param(start.to_vec()).max_iters(STEPS as u64)).run()?;
    Ok(end.state.param.ok_or("argmin kept no parameter")?)
}

fn measure() -> Result<Vec<Row>> {
    let lbfgs = flatrate::registry().optimizer("lbfgs")?.build(&Settings::default())?;
    let (truth, mut table) = (Seed::new(2).direction(DIM), Vec::new());
    let mut start = truth.clone();
    add_scaled(&mut start, 0.5, &Seed::new(3).direction(DIM));
    for model in ["glm", "gmm"] {
        let rows = draw(model, &truth, 1 << 14, Seed::new(1))?;
        let plain_row = |index| {
            let mut row = rows.row(index);
            ([(); DIM].map(|()| row.next().unwrap_or(0.0)), row.next().unwrap_or(0.0))
        };
        let plain: Vec<_> = (0..rows.len()).map(plain_row).collect();
        let plain =
            if model == "glm" { Problem::PlainGlm(&plain) } else { Problem::PlainGmm(&plain) };
        let loss = loss(model, rows, Route::Rows);
        let problems = [plain, Problem::Ours(&*loss)];
        let ours = |method: &dyn Optimizer, steps| {
            best(|| run(method, &*loss, &start, Budget::steps(steps), |_| {}).theta)
        };

        let theirs = |problem| solve(problem, Landweber::new(ETA), &start);
        let gd = ours(&Gd { eta: ETA }, STEPS);
        table.extend(compare(format!("`{model}`, GD"), gd, problems, theirs, AGREEMENT)?);

        let is_flat = |theta: &Vec<f64>| {
            plain.gradient(theta).is_ok_and(|slope| norm(&slope) < SMALL_GRADIENT)
        };
        let steps = Path::of(&*lbfgs, &*loss, &start, STEPS).iterates.iter().position(is_flat);
        let theirs = |problem| {
            let solver =
                LBFGS::new(MoreThuenteLineSearch::new(), 10).with_tolerance_grad(SMALL_GRADIENT)?;
            solve(problem, solver, &start)
        };
        let ours = ours(&*lbfgs, steps.ok_or("L-BFGS did not converge")?);
        table.extend(compare(
            format!("`{model}`, L-BFGS"),
            ours,
            problems,
            theirs,
            10.0 * SMALL_GRADIENT,
        )?);
    }
    Ok(table)
}

fn compare<'a>(
    work: String,
    (seconds, answer): (f64, Vec<f64>),
    problems: [Problem<'a>; 2],
    solve: impl Fn(Problem<'a>) -> Result<Vec<f64>>,
    tolerance: f64,
) -> Result<[Row; 3]> {
    let ours = Row::ours(work, seconds);
    let checked = |who: &str, problem| {
        let (seconds, theirs) = best(|| solve(problem));
        ours.peer(&Timing { who: who.into(), seconds, answer: theirs? }, &answer, tolerance, 2.0)
    };
    let (plain, on_ours) =
        (checked("argmin", problems[0])?, checked("argmin on our loss", problems[1])?);
    Ok([ours.clone(), plain, ours.yardstick(&on_ours.who, on_ours.value, None)])
}
