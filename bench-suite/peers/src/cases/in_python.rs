use super::Case;
use super::sweeps::{GLM_SWEEP, SIZES};
use crate::Result;
use crate::measure::Row;
use crate::python::Python;

pub const CASE: Case = Case {
    name: "python",
    title: "Methods written in Python",
    method: "A step is a call of `loss.grad` and a `yield`, with no arithmetic, on `glm` at d = 4 and \
        n = 16,384; its time includes the gradient from moments and the scoring. The sweep is the \
        low-SNR GLM sweep with GD and EGD in Python, 100 trials, from the call of `flatrate.run` to its \
        return, so it includes the start of the worker process. One core and two must give the same \
        records.",
    by_default: true,
    measure,
};

fn measure(python: &mut Python) -> Result<Vec<Row>> {
    let step = Row::ours("A step", python.package("step", &GLM_SWEEP.text("16384", 20))?);
    let mut rows = vec![step.clone(), step.yardstick("the limit", 2e-6, Some(1.0))];
    for (function, work) in [("threads", "From a script"), ("notebook", "From a notebook")] {
        let [one, two]: [f64; 2] = python.package(function, &GLM_SWEEP.text(SIZES, 100))?;
        let ours = Row::ours(format!("{work}, on two cores"), two);
        rows.extend([ours.clone(), ours.yardstick("one core", one, Some(1.7))]);
    }
    Ok(rows)
}
