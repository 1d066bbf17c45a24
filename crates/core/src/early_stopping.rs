use crate::Objective;

/// Validation losses are scored this many at a time, in one trip through the rows.
const BATCH: usize = 128;

/// Follows a path, and finds its first iterate of least validation loss.
pub struct EarlyStopping<'a> {
    validation: &'a dyn Objective,
    /// The iterates that are not scored yet, end to end.
    pending: Vec<f64>,
    scored: usize,
    selected: Option<Selected>,
}

/// The iterate that early stopping selects.
#[derive(Clone, Debug, PartialEq)]
pub struct Selected {
    /// Its step.
    pub step: usize,
    /// Its validation loss, without the constant.
    pub loss: f64,
    /// The parameter.
    pub theta: Vec<f64>,
}

impl<'a> EarlyStopping<'a> {
    /// It has seen no iterate yet.
    pub fn new(validation: &'a dyn Objective) -> Self {
        Self { validation, pending: Vec::new(), scored: 0, selected: None }
    }

    /// Takes the next iterate; the first is the start.
    #[inline]
    pub fn observe(&mut self, theta: &[f64]) {
        self.pending.extend_from_slice(theta);
        if self.pending.len() == BATCH * theta.len() {
            self.score_pending();
        }
    }

    /// The choice so far; none if no iterate has a finite loss.
    pub fn selected(&mut self) -> Option<&Selected> {
        if !self.pending.is_empty() {
            self.score_pending();
        }
        self.selected.as_ref()
    }

    fn score_pending(&mut self) {
        let dim = self.validation.dim();
        let losses = &mut [0.0; BATCH][..self.pending.len() / dim];
        self.validation.values(&self.pending, losses);
        let least = self.selected.as_ref().map_or(f64::INFINITY, |selected| selected.loss);
        let finite = losses.iter().enumerate().filter(|(_, loss)| loss.is_finite());
        let best = finite.reduce(|best, next| if next.1 < best.1 { next } else { best });
        if let Some((index, &loss)) = best.filter(|(_, loss)| **loss < least) {
            let theta = self.pending[index * dim..][..dim].to_vec();
            self.selected = Some(Selected { step: self.scored + index, loss, theta });
        }
        self.scored += losses.len();
        self.pending.clear();
    }
}
