use std::sync::Arc;

use flatrate_core::Seed;
use flatrate_graph::Builder;

#[test]
fn draws_have_their_laws_and_follow_the_truth() {
    const ROWS: usize = 200_003;
    let builder = Builder::default();
    let (theta, truth) = builder.parameters("weights", &[3]);
    let (first, uniform, second) = (builder.normal(), builder.uniform(), builder.normal());
    let case = builder.choice(&truth);
    let row = [
        &first + &truth[0],
        first.square(),
        &first * &second,
        (&uniform - 0.5) * second,
        uniform.square(),
        case.equal(0.0),
        case.equal(1.0),
        case.pick(&truth),
        &case * &uniform,
        truth[2].clone(),
    ];
    let loss = &builder.fields(row.len())[0] * &theta[0];
    let graph = Arc::new(builder.finish(&row, &loss, 0.0).unwrap());
    for [a, b, c] in [[1.0, 0.0, 3.0], [2.0, 1.0, 1.0]] {
        let rows = graph.stream(&[a, b, c], ROWS, Seed::new(1)).collect(false);
        let (picked, case) = ((a * a + b * b + c * c) / 4.0, (b + 2.0 * c) / 4.0);
        let expected = [a, 1.0, 0.0, 0.0, 1.0 / 3.0, a / 4.0, b / 4.0, picked, case / 2.0, c];
        for (field, expected) in expected.into_iter().enumerate() {
            let gaps = || (0..ROWS).map(|row| rows.row(row).nth(field).unwrap() - expected);
            let spread = gaps().map(|gap| gap * gap).sum::<f64>().sqrt();
            assert!(gaps().sum::<f64>().abs() <= 4.0 * spread, "field {field}");
        }
    }
}
