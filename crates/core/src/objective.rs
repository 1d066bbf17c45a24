use faer::Mat;

use crate::vector::{add_scaled, distance, norm, scale};

/// A loss to minimise.
///
/// Values leave out [`constant`](Self::constant): near a singular truth, the part of the loss that
/// varies would be lost in its rounding. Only `dim` and `value_gradient` are required;
/// override the others where they can be faster.
pub trait Objective: Send + Sync {
    /// The number of parameters.
    fn dim(&self) -> usize;

    /// Returns the loss at `theta`, and overwrites `gradient`.
    fn value_gradient(&self, theta: &[f64], gradient: &mut [f64]) -> f64;

    /// The Hessian at `theta`, as an operator. Work that all its products share belongs here.
    ///
    /// By default, central differences of the gradient over a step of 6·10⁻⁶ times the larger of 1
    /// and ‖θ‖. Where that is long beside a coordinate that it moves, it is shortened until a
    /// shorter one gives the same.
    fn curvature<'a>(&'a self, theta: &[f64]) -> Curvature<'a> {
        let theta = theta.to_vec();
        Box::new(move |vector, product| product.copy_from_slice(&differenced(self, &theta, vector)))
    }

    /// What to add to a value to get the loss as it is usually defined.
    fn constant(&self) -> f64 {
        0.0
    }

    /// The loss at `theta`.
    fn value(&self, theta: &[f64]) -> f64 {
        self.value_gradient(theta, &mut vec![0.0; self.dim()])
    }

    /// The loss at each of `points`, which holds `values.len()` parameter vectors end to end.
    fn values(&self, points: &[f64], values: &mut [f64]) {
        for (theta, value) in points.chunks_exact(self.dim()).zip(values) {
            *value = self.value(theta);
        }
    }

    /// Overwrites `gradient` with the gradient at `theta`.
    fn gradient(&self, theta: &[f64], gradient: &mut [f64]) {
        self.value_gradient(theta, gradient);
    }

    /// The Hessian at `theta`, as a full symmetric matrix.
    fn hessian(&self, theta: &[f64]) -> Mat<f64> {
        let dim = self.dim();
        let mut product = self.curvature(theta);
        let mut hessian = Mat::zeros(dim, dim);
        let mut axis = vec![0.0; dim];
        for column in 0..dim {
            axis[column] = 1.0;
            product(&axis, hessian.col_as_slice_mut(column));
            axis[column] = 0.0;
        }
        hessian
    }

    /// Replaces `theta` by one EM step from it. Returns `false`, and leaves `theta` alone, if the
    /// loss has no EM step.
    fn em_step(&self, _theta: &mut [f64]) -> bool {
        false
    }

    /// An EM step that also returns the loss at the point it started from, in the same pass.
    fn value_em_step(&self, theta: &mut [f64]) -> Option<f64> {
        let before = theta.to_vec();
        self.em_step(theta).then(|| self.value(&before))
    }
}

/// A Hessian-vector product: `curvature(vector, product)` overwrites `product`.
pub type Curvature<'a> = Box<dyn FnMut(&[f64], &mut [f64]) + 'a>;

/// The Hessian times `vector`, from the gradients at `theta` ± `step`·`vector`.
pub fn central_difference(
    objective: &(impl Objective + ?Sized),
    theta: &[f64],
    vector: &[f64],
    step: f64,
) -> Vec<f64> {
    let [mut ahead, behind] = [step, -step].map(|step| {
        let (mut point, mut gradient) = (theta.to_vec(), vec![0.0; theta.len()]);
        add_scaled(&mut point, step, vector);
        objective.gradient(&point, &mut gradient);
        gradient
    });
    add_scaled(&mut ahead, -1.0, &behind);
    scale(&mut ahead, 0.5 / step);
    ahead
}

/// A small coordinate may matter on a small scale, or be near 0 by chance. Only trying tells which.
fn differenced(objective: &(impl Objective + ?Sized), theta: &[f64], vector: &[f64]) -> Vec<f64> {
    /// A step that changes no coordinate by more than this share is short enough.
    const SMALL_SHARE: f64 = 1e-3;
    const AGREEMENT: f64 = 1e-5;
    const SHORTENING: f64 = 0.02;
    const MOST_SHORTENINGS: usize = 16;

    let length = f64::EPSILON.cbrt() * norm(theta).max(1.0);
    let mut step = length / norm(vector).max(f64::MIN_POSITIVE);
    let is_short =
        |step: f64| theta.iter().zip(vector).all(|(x, v)| step * v.abs() <= SMALL_SHARE * x.abs());
    let longest = central_difference(objective, theta, vector, step);
    if is_short(step) {
        return longest;
    }
    let mut product = longest.clone();
    for _ in 0..MOST_SHORTENINGS {
        step *= SHORTENING;
        let shorter = central_difference(objective, theta, vector, step);
        if distance(&product, &shorter) < AGREEMENT * norm(&shorter) {
            return product;
        }
        if is_short(step / SHORTENING.powi(2)) {
            break;
        }
        product = shorter;
    }
    // The shorter steps saw only rounding, or the loss is flat.
    longest
}
