//! Models and methods from outside, whose rows and coordinates are not rescaled.

use std::sync::Arc;

use flatrate::core::vector::{add_scaled, dot, norm};
use flatrate::core::{
    self, Criterion, Factory, Fault, Fittable, Mat, Objective, Optimizer, Oracle, Registry, Sample,
    Sampling, Seed, Settings, Status, Stepper,
};
use flatrate::fit::{Dataset, Fit, Model, ModelChoice, Options, compare, fit};

use super::optimum;

/// The mean of y at xᵀθ, and its first two derivatives.
type Link = fn(f64) -> [f64; 3];
pub const LINEAR: Link = |z| [z, 1.0, 0.0];
const SQUARE: Link = |z| [z * z, 2.0 * z, 2.0];
pub const EXPONENTIAL: Link = |z| [z.exp(); 3];

/// Least squares, with the exact Hessian or with none.
#[derive(Clone, Copy)]
pub struct Regression {
    pub link: Link,
    pub is_exact: bool,
}

impl core::Model for Regression {
    fn dim(&self) -> usize {
        1
    }

    fn truth(&self, _: Seed) -> Vec<f64> {
        unreachable!("it is only fitted")
    }

    fn sample(&self, _: &[f64], _: &Sampling) -> Sample {
        unreachable!("it is only fitted")
    }

    fn error(&self, _: &[f64], _: &[f64]) -> f64 {
        unreachable!("it is only fitted")
    }

    fn fitting(&self) -> Option<Box<dyn Fittable>> {
        Some(Box::new(*self))
    }
}

impl Fittable for Regression {
    fn criterion(&self) -> Criterion {
        Criterion::LeastSquares
    }

    fn loss(&self, rows: Arc<Mat<f64>>) -> Box<dyn Objective> {
        let rows = rows.row_iter().map(|row| row.iter().copied().collect()).collect();
        let squares = Squares(self.link, rows);
        if self.is_exact { Box::new(Exact(squares)) } else { Box::new(squares) }
    }

    fn random_start(&self, rows: &Mat<f64>, seed: Seed) -> Vec<f64> {
        let mut normal = seed.normals();
        (0..rows.ncols() - 1).map(|j| normal() / rows.col(j).norm_max()).collect()
    }

    fn null(&self, rows: &Mat<f64>) -> Option<Vec<f64>> {
        Some(vec![0.0; rows.ncols() - 1])
    }
}

struct Squares(Link, Vec<Vec<f64>>);

impl Objective for Squares {
    fn dim(&self) -> usize {
        self.1[0].len() - 1
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let (rows, mut value) = (self.1.len() as f64, 0.0);
        gradient.fill(0.0);
        for (y, x) in self.1.iter().filter_map(|row| row.split_last()) {
            let [mean, slope, _] = self.0(dot(x, theta));
            value += (mean - y).powi(2) / 2.0;
            add_scaled(gradient, (mean - y) * slope / rows, x);
        }
        value / rows
    }
}

struct Exact(Squares);

impl Objective for Exact {
    fn dim(&self) -> usize {
        self.0.dim()
    }

    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        self.0.value_gradient(theta, gradient)
    }

    fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        let (Squares(link, rows), dim) = (&self.0, self.dim());
        let entry = |row: &[f64], i: usize, j: usize| {
            let [mean, slope, bend] = link(dot(&row[..dim], theta));
            (slope * slope + (mean - row[dim]) * bend) * row[i] * row[j] / rows.len() as f64
        };
        Mat::from_fn(dim, dim, |i, j| rows.iter().map(|row| entry(row, i, j)).sum())
    }
}

fn factory<T: ?Sized>(name: &str, make: impl Fn() -> Box<T> + Send + Sync + 'static) -> Factory<T> {
    Factory {
        name: name.into(),
        summary: String::new(),
        settings: Vec::new(),
        other_settings: None,
        fingerprint: String::new(),
        construct: Box::new(move |_| Ok(make())),
    }
}

pub fn dataset(rows: &[Vec<f64>], intercept: bool) -> Dataset {
    let names = (1..rows[0].len()).map(|index| format!("x{index}"));
    Dataset::regression(names, "y", intercept, rows).unwrap()
}

impl Regression {
    pub fn fit(self, data: Dataset) -> Fit {
        let mut registry = Registry::default();
        registry.add_model_factory(factory::<dyn core::Model>("outside", move || Box::new(self)));
        let model = ModelChoice::Named("outside".into(), Settings::default());
        fit(data, &Options { restarts: Some(8), ..Options::new(model) }, &registry).unwrap()
    }
}

/// Three normal features, and a response by `link`.
fn rows(link: Link) -> Vec<Vec<f64>> {
    let mut normal = Seed::new(1).normals();
    let row = |_| {
        let x = [normal(), normal(), normal()];
        [&x[..], &[link(dot(&x, &[0.5, -0.3, 0.2]))[0] + 0.3 * normal()]].concat()
    };
    (0..300).map(row).collect()
}

#[track_caller]
fn assert_agree(found: &Fit, right: &Fit, units: [f64; 3]) {
    assert!(found.status.is_success() && found.standard_errors.is_some(), "{found:?}");
    for (j, unit) in units.into_iter().enumerate() {
        let [error, exact] = [found, right].map(|fit| fit.standard_errors.as_ref().unwrap()[j]);
        let gap = found.estimate.theta[j].abs() * unit - right.estimate.theta[j].abs();
        assert!((error * unit / exact - 1.0).abs() < 5e-4, "{found:?} {right:?}");
        assert!(gap.abs() < 1e-2 * exact, "{found:?} {right:?}");
    }
}

#[test]
fn nearly_dependent_columns_get_the_built_in_model_s_standard_errors() {
    for (span, is_exact) in [20.0, 2.0, 0.2].into_iter().flat_map(|x| [(x, false), (x, true)]) {
        let (mut uniform, mut normal) = (Seed::new(1).uniforms(), Seed::new(2).normals());
        let row = |_| {
            let share = uniform();
            let year = 2000.0 + span * share;
            vec![1.0, year, year * year, 1.0 + share + share * share + normal()]
        };
        let rows: Vec<_> = (0..300).map(row).collect();
        let found = Regression { link: LINEAR, is_exact }.fit(dataset(&rows, false));
        assert_agree(&found, &optimum(&rows, Model::Glm { power: 1 }), [1.0; 3]);
    }
}

#[test]
fn standard_errors_follow_the_units_of_the_columns() {
    for (link, size) in [SQUARE, EXPONENTIAL].into_iter().flat_map(|x| [(x, 1e3), (x, 1e6)]) {
        let (mut rows, units) = (rows(link), [size, 1.0, 1.0 / size]);
        let right = Regression { link, is_exact: true }.fit(dataset(&rows, false));
        rows.iter_mut().for_each(|row| row.iter_mut().zip(units).for_each(|(x, unit)| *x *= unit));
        assert_agree(
            &Regression { link, is_exact: false }.fit(dataset(&rows, false)),
            &right,
            units,
        );
    }
}

#[test]
fn the_default_curvature_suits_parameters_of_any_size() {
    for (link, size) in [SQUARE, EXPONENTIAL].into_iter().flat_map(|x| [(x, 1e3), (x, 1e9)]) {
        let scaled = |row: Vec<f64>| vec![row[0] * size, row[1], row[2] / size, row[3]];
        let exact = Exact(Squares(link, rows(link).into_iter().map(scaled).collect()));
        let theta = [0.5 / size, -0.3, 0.2 * size];
        let (found, right) = (exact.0.hessian(&theta), exact.hessian(&theta));
        let errors = [0, 1, 2].map(|j| found[(j, j)] / right[(j, j)] - 1.0);
        assert!(norm(&errors) < 1e-4, "{size}: {errors:?}");
    }
}

#[test]
fn dependent_columns_get_a_note_and_no_standard_errors() {
    for (weights, is_exact) in
        [[1.0, 0.0], [0.3, 0.7]].into_iter().flat_map(|x| [(x, false), (x, true)])
    {
        let widened = |row: Vec<f64>| [&[dot(&row[..2], &weights)], &row[..]].concat();
        let rows: Vec<_> = rows(LINEAR).into_iter().map(widened).collect();
        let found = Regression { link: LINEAR, is_exact }.fit(dataset(&rows, false));
        assert!(found.status.is_success() && found.standard_errors.is_none(), "{found:?}");
        assert!(found.notes.iter().any(|note| note.starts_with("no standard errors")), "{found:?}");
    }
}

#[test]
fn a_method_s_fault_names_it() {
    struct Broken;
    impl Optimizer for Broken {
        fn start(&self) -> Box<dyn Stepper + '_> {
            Box::new(Self)
        }
    }
    impl Stepper for Broken {
        fn step(&mut self, _: usize, _: &mut [f64], _: &mut Oracle) -> Result<(), Status> {
            Fault::fail("no weights")
        }
    }
    let (mut registry, data) = (flatrate::registry(), dataset(&rows(LINEAR), false));
    registry.add_optimizer_factory(factory::<dyn Optimizer>("broken", || Box::new(Broken)));
    let options = Options { steps: Some(5), ..Options::new(Model::Glm { power: 1 }) };
    let named = Options { optimizer: Some("broken".into()), ..options.clone() };
    let compared = compare(data.clone(), &options, &registry).unwrap_err();
    for error in [compared, fit(data, &named, &registry).unwrap_err()] {
        assert_eq!(error.to_string(), "the run of `broken` failed: no weights");
        assert!(matches!(error.source().unwrap().downcast_ref(), Some(Fault::Failed(_))));
    }
}

#[test]
fn auto_is_not_told_to_take_smaller_steps() {
    let found = Regression { link: |_| [f64::INFINITY; 3], is_exact: false };
    let text = flatrate::report::fit::text(&found.fit(dataset(&rows(LINEAR), false)));
    assert!(text.contains("of auto: diverged; the loss has no minimum, or overflows"), "{text}");
}
