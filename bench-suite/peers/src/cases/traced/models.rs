//! Six models that differ in shape, and `gmm`. `python/traced_models.py` has the same losses.

use flatrate_graph::{Builder, Expr, Graph, GraphError, dot, logsumexp, matmul, softmax, sum};

pub type Trace = fn(&Builder) -> Result<Graph, GraphError>;

/// Each model's name in Python, its title, and how to trace it.
pub const SIX: [(&str, &str, Trace); 6] = [
    ("softmax_experts", "3 softmax experts, d = 1", softmax_experts),
    ("sigmoid_experts", "9 sigmoid experts, d = 32", sigmoid_experts),
    ("full_mixture", "3 full covariances, d = 4", full_mixture),
    ("network", "16 tanh units, d = 8", network),
    ("logistic", "Logistic, d = 100", logistic),
    ("robust", "Student regression, d = 3", robust),
];

fn normals(builder: &Builder, count: usize) -> Vec<Expr> {
    (0..count).map(|_| builder.normal()).collect()
}

/// Wx + b, where each row of `layer` is a row of W and then its b.
fn affine(layer: &[Expr], x: &[Expr]) -> Vec<Expr> {
    layer.chunks(x.len() + 1).map(|row| dot(&row[..x.len()], x) + &row[x.len()]).collect()
}

/// The graph whose row is `x` and `y`, with the loss `loss(x, y)`.
fn supervised(
    builder: &Builder,
    (x, y): (Vec<Expr>, Expr),
    loss: impl Fn(&[Expr], &Expr) -> Expr,
) -> Result<Graph, GraphError> {
    let fields = builder.fields(x.len() + 1);
    let loss = loss(&fields[..x.len()], &fields[x.len()]);
    builder.finish(&[x, vec![y]].concat(), &loss, 0.0)
}

fn softmax_experts(builder: &Builder) -> Result<Graph, GraphError> {
    let (gates, true_gates) = builder.parameters("gates", &[3, 2]);
    let (means, true_means) = builder.parameters("means", &[3, 2]);
    let (log_scales, true_log_scales) = builder.parameters("log_scales", &[3]);
    let x = vec![builder.uniform()];
    let expert = builder.choice(&softmax(&affine(&true_gates, &x)));
    let noise = expert.pick(&true_log_scales).exp() * builder.normal();
    let y = expert.pick(&affine(&true_means, &x)) + noise;
    supervised(builder, (x, y), |x, y| {
        let (gates, means) = (affine(&gates, x), affine(&means, x));
        let joint = |k: usize| {
            &gates[k] - ((y - &means[k]) / log_scales[k].exp()).square() / 2.0 - &log_scales[k]
        };
        logsumexp(&gates) - logsumexp(&[0, 1, 2].map(joint))
    })
}

fn sigmoid_experts(builder: &Builder) -> Result<Graph, GraphError> {
    let (gates, true_gates) = builder.parameters("gates", &[9, 33]);
    let (experts, true_experts) = builder.parameters("experts", &[9, 33]);
    let mean = |gates: &[Expr], experts: &[Expr], x: &[Expr]| {
        let pairs = affine(gates, x).into_iter().zip(affine(experts, x));
        sum(&pairs.map(|(gate, expert)| gate.sigmoid() * expert.relu()).collect::<Vec<_>>())
    };
    let x = normals(builder, 32);
    let y = mean(&true_gates, &true_experts, &x) + 0.1 * builder.normal();
    supervised(builder, (x, y), |x, y| (y - mean(&gates, &experts, x)).square() / 2.0)
}

/// Each precision matrix is LᵀL, where L is lower triangular with a positive diagonal.
fn full_mixture(builder: &Builder) -> Result<Graph, GraphError> {
    let (logits, true_logits) = builder.parameters("logits", &[3]);
    let (means, true_means) = builder.parameters("means", &[3, 4]);
    let (log_diagonals, true_log_diagonals) = builder.parameters("log_diagonals", &[3, 4]);
    let (lower, true_lower) = builder.parameters("lower", &[3, 6]);
    let below = |lower: &[Expr], k: usize, i: usize, gap: &[Expr]| {
        let row = &lower[6 * k + (i * i - i) / 2..][..i];
        row.iter().zip(gap).fold(builder.constant(0.0), |sum, (entry, gap)| sum + entry * gap)
    };

    let (component, z) = (builder.choice(&softmax(&true_logits)), normals(builder, 4));
    let gaps = [0, 1, 2].map(|k| {
        (0..4).fold(Vec::new(), |mut gap, i| {
            gap.push(
                (&z[i] - below(&true_lower, k, i, &gap)) / true_log_diagonals[4 * k + i].exp(),
            );
            gap
        })
    });
    let coordinate = |i| component.pick(&[0, 1, 2].map(|k| &true_means[4 * k + i] + &gaps[k][i]));
    let row: Vec<_> = (0..4).map(coordinate).collect();

    let x = builder.fields(4);
    let joint = |k: usize| {
        let log_diagonal = &log_diagonals[4 * k..][..4];
        let gap = [0, 1, 2, 3].map(|i| &x[i] - &means[4 * k + i]);
        let z = [0, 1, 2, 3].map(|i| log_diagonal[i].exp() * &gap[i] + below(&lower, k, i, &gap));
        &logits[k] + sum(log_diagonal) - dot(&z, &z) / 2.0
    };
    builder.finish(&row, &(logsumexp(&logits) - logsumexp(&[0, 1, 2].map(joint))), 0.0)
}

fn network(builder: &Builder) -> Result<Graph, GraphError> {
    let (hidden, true_hidden) = builder.parameters("hidden", &[16, 9]);
    let (output, true_output) = builder.parameters("output", &[16]);
    let mean = |hidden: &[Expr], output: &[Expr], x: &[Expr]| {
        let units: Vec<_> = affine(hidden, x).iter().map(Expr::tanh).collect();
        matmul(output, &units, 16).remove(0)
    };
    let x = normals(builder, 8);
    let y = mean(&true_hidden, &true_output, &x) + 0.1 * builder.normal();
    supervised(builder, (x, y), |x, y| (y - mean(&hidden, &output, x)).square() / 2.0)
}

fn logistic(builder: &Builder) -> Result<Graph, GraphError> {
    let (weights, truth) = builder.parameters("weights", &[100]);
    let x = normals(builder, 100);
    let y = builder.uniform().less(dot(&x, &truth).sigmoid());
    supervised(builder, (x, y), |x, y| dot(x, &weights).softplus() - y * dot(x, &weights))
}

/// The noise is Student's t with 4 degrees of freedom.
fn robust(builder: &Builder) -> Result<Graph, GraphError> {
    let (line, true_line) = builder.parameters("line", &[4]);
    let (log_scale, true_log_scale) = builder.parameters("log_scale", &[]);
    let x = normals(builder, 3);
    let chi_square = -2.0 * (builder.uniform() * builder.uniform()).ln();
    let noise = true_log_scale[0].exp() * builder.normal() / (chi_square / 4.0).sqrt();
    let y = &affine(&true_line, &x)[0] + noise;
    supervised(builder, (x, y), |x, y| {
        let residual = (y - &affine(&line, x)[0]) / log_scale[0].exp();
        2.5 * (residual.square() / 4.0).ln_1p() + &log_scale[0]
    })
}

/// `gmm` at d = 4 and σ = 1, less its constant.
pub fn gmm(builder: &Builder) -> Result<Graph, GraphError> {
    let (theta, truth) = builder.parameters("mean", &[4]);
    let sign = builder.uniform().less(0.5).select(1.0, -1.0);
    let row: Vec<_> = truth.iter().map(|mean| &sign * mean + builder.normal()).collect();
    let loss = dot(&theta, &theta) / 2.0 - dot(&builder.fields(4), &theta).ln_cosh();
    builder.finish(&row, &loss, 0.0)
}
