//! A traced model in `fit`, against the closed forms.

use flatrate::core::{Criterion, Registry, Settings};
use flatrate::fit::{Dataset, ModelChoice, Options, fit};
use flatrate::graph::{Builder, Expr};
use flatrate::models::traced::Traced;

const ROWS: [[f64; 2]; 4] = [[0.0, 1.0], [1.0, 3.5], [2.0, 4.0], [3.0, 7.5]];

/// A registry with the model `line`, whose loss is `loss` of the residual.
fn with_line(criterion: Option<Criterion>, loss: impl Fn(&Builder, Expr) -> Expr) -> Registry {
    let builder = Builder::default();
    let ((line, truth), x) = (builder.parameters("line", &[2]), builder.normal());
    let (y, fields) = (&truth[0] + &truth[1] * &x + builder.normal(), builder.fields(2));
    let loss = loss(&builder, &fields[1] - &line[0] - &line[1] * &fields[0]);
    let graph = builder.finish(&[x, y], &loss, 0.0).unwrap();
    let (dim, mut registry) = (graph.dim(), flatrate::registry());
    let model = Traced::new(graph, move |_| vec![0.0; dim]);
    let model = criterion.into_iter().fold(model, Traced::with_criterion);
    registry.add_model_factory(model.into_factory("line", ""));
    registry
}

fn options() -> Options {
    Options::new(ModelChoice::Named("line".into(), Settings::default()))
}

fn assert_near(found: &[f64], exact: &[f64]) {
    let is_near = found.iter().zip(exact).all(|(found, exact)| (found - exact).abs() < 1e-7);
    assert!(is_near && found.len() == exact.len(), "{found:?} {exact:?}");
}

#[test]
fn half_a_squared_residual_is_fitted_by_least_squares() -> flatrate::Result<()> {
    let registry = with_line(None, |_, residual| residual.square() / 2.0);
    let found = fit(Dataset::regression(["x"], "y", false, ROWS)?, &options(), &registry)?;
    assert_eq!(found.parameters, ["line[0]", "line[1]"]);
    assert_near(&found.estimate.theta, &[1.0, 2.0]);
    // The residuals give the variance 1.5/(4 − 2).
    assert_near(&found.standard_errors.unwrap(), &[0.75 * 0.7, 0.75 / 5.0].map(f64::sqrt));
    Ok(())
}

#[test]
fn any_other_loss_has_standard_errors_only_as_a_stated_likelihood() -> flatrate::Result<()> {
    let loss = |builder: &Builder, residual: Expr| {
        let log_scale = builder.parameters("log_scale", &[]).0.remove(0);
        (residual / log_scale.exp()).square() / 2.0 + log_scale
    };
    let unstated = fit(Dataset::points(["x", "y"], ROWS)?, &options(), &with_line(None, loss))?;
    assert!(unstated.standard_errors.is_none() && unstated.log_likelihood().is_none());

    let registry = with_line(Some(Criterion::Likelihood), loss);
    let found = fit(Dataset::points(["x", "y"], ROWS)?, &options(), &registry)?;
    assert_eq!(found.parameters, ["line[0]", "line[1]", "log_scale"]);
    assert_near(&found.estimate.theta, &[1.0, 2.0, 0.375f64.ln() / 2.0]);
    assert_near(&found.standard_errors.unwrap(), &[0.375 * 0.7, 0.375 / 5.0, 0.125].map(f64::sqrt));

    let wide = Dataset::points(["a", "b", "c"], ROWS.map(|[x, y]| [x, y, x * y]))?;
    let error = fit(wide, &options(), &registry).unwrap_err().to_string();
    assert!(error.contains("takes 2 column(s), but the data has 3"), "{error}");
    Ok(())
}
