//! What a plug-in's own tests look like.

use std::process::Command;

use flatrate::core::Settings;
use flatrate::core::conformance::{check_model, check_optimizer};
use flatrate_example_plugin::{doubling, squared_mean};

#[test]
fn the_model_and_the_method_conform() -> flatrate::Result<()> {
    check_model(&*squared_mean::ENTRY.build(&Settings::default())?)?;
    check_optimizer(&*doubling::ENTRY.build(&Settings::default())?)?;
    Ok(())
}

#[test]
fn the_program_runs_them_and_confirms_their_rates() -> flatrate::Result<()> {
    let out = tempfile::tempdir()?;
    let output = Command::new(env!("CARGO_BIN_EXE_flatrate-example-plugin"))
        .args(["run", "experiment.toml", "--out"])
        .arg(out.path())
        .output()?;
    assert!(output.status.success(), "{output:?}");
    let rates = std::fs::read_to_string(out.path().join("rates.csv"))?;
    assert_eq!(rates.matches(",confirmed,").count(), 4, "{rates}");
    Ok(())
}

#[test]
fn the_program_fits_the_model() -> flatrate::Result<()> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("data.csv"), "a,b\n3.5,9.5\n4.5,8\n3.5,9\n4.5,9.5\n")?;
    let fit = |options: &str| {
        Command::new(env!("CARGO_BIN_EXE_flatrate-example-plugin"))
            .current_dir(folder.path())
            .args(["fit", "data.csv", "--json"])
            .args(options.split(' '))
            .output()
    };
    let output = fit("--model squared-mean --model-set sigma=0.5 --compare methods.svg")?;
    assert!(output.status.success(), "{output:?}");
    let found: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let is_near = |value: &serde_json::Value, exact: f64| {
        value.as_f64().is_some_and(|value| (value - exact).abs() < 1e-6)
    };
    // θ is the root of each column's mean, with the standard error σ/(2θ√n).
    for (index, theta) in [2.0, 3.0].into_iter().enumerate() {
        assert!(is_near(&found["theta"][index], theta), "{found}");
        assert!(is_near(&found["standard_errors"][index], 0.5 / (4.0 * theta)), "{found}");
    }
    let log_likelihood = -5.0 - 4.0 * std::f64::consts::FRAC_PI_2.ln();
    assert!(is_near(&found["log_likelihood"], log_likelihood), "{found}");
    assert_eq!(found["regime"], "strong-signal");
    assert_eq!(found["restarts"]["agreeing"], 64);
    assert!(found["methods"].to_string().contains("doubling"));

    let refused = fit("--model matrix-sensing")?;
    assert!(String::from_utf8(refused.stderr)?.contains("does not say how to be fitted"));
    Ok(())
}
