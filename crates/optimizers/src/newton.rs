use faer::linalg::solvers::Solve;
use flatrate_core::matrix::JacobiScaled;
use flatrate_core::vector::add_scaled;
use flatrate_core::{Entry, Mat, Optimizer, Oracle, Status, Stepper};

pub(crate) const ENTRY: Entry<dyn Optimizer> = Entry {
    name: "newton",
    summary: "Newton's method with a unit step: θ − (∇²f)⁻¹∇f",
    settings: &[],
    construct: |_| Ok(Box::new(Newton)),
};

/// Newton's method with a unit step: θ ← θ − (∇²f)⁻¹∇f.
///
/// An indefinite Hessian is solved as it is; a singular one is a breakdown.
#[derive(Clone, Copy, Debug)]
pub struct Newton;

impl Optimizer for Newton {
    fn start(&self) -> Box<dyn Stepper + '_> {
        Box::new(Self)
    }

    fn memory(&self, dim: usize) -> f64 {
        3.0 * matrix_bytes(dim)
    }
}

impl Stepper for Newton {
    fn step(&mut self, _: usize, theta: &mut [f64], oracle: &mut Oracle) -> Result<(), Status> {
        let hessian = oracle.hessian(theta);
        let gradient = oracle.gradient(theta);
        let step = solve(&hessian, Mat::from_fn(theta.len(), 1, |i, _| gradient[i]))?;
        add_scaled(theta, -1.0, step.col_as_slice(0));
        Ok(())
    }
}

pub(crate) fn matrix_bytes(dim: usize) -> f64 {
    8.0 * (dim as f64).powi(2)
}

/// `hessian⁻¹ · right`, unless the Hessian is singular to working precision.
pub(crate) fn solve(hessian: &Mat<f64>, right: Mat<f64>) -> Result<Mat<f64>, Status> {
    if !hessian.is_all_finite() {
        return Err(Status::Diverged);
    }
    let dim = hessian.nrows();
    let JacobiScaled { matrix, scales } = JacobiScaled::new(hessian, 0.0);
    let unscale = |m: Mat<f64>| Mat::from_fn(dim, m.ncols(), |i, j| m[(i, j)] / scales[i]);
    let factors = matrix.partial_piv_lu();
    let rounding = 4.0 * dim as f64 * f64::EPSILON;
    if (0..dim).all(|i| factors.U()[(i, i)].abs() > rounding) {
        Ok(unscale(factors.solve(unscale(right))))
    } else {
        Err(Status::SingularHessian)
    }
}
