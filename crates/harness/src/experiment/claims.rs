//! `[[claim]]` tables.

use flatrate_core::{Domain, unknown_name};
use flatrate_rates::{Claim, Relation, tolerance};

use super::document::{Kind, Node};
use super::sizes::Cell;
use crate::{Error, Method, Quantity, StatedClaim};

const RELATIONS: [(&str, Relation); 3] =
    [("about", Relation::About), ("at_most", Relation::AtMost), ("at_least", Relation::AtLeast)];

/// What the claims of one experiment are about.
pub(super) struct Context<'a> {
    pub axis: &'a str,
    pub cells: &'a [Cell],
    pub methods: &'a [Method],
}

impl Context<'_> {
    pub fn read(&self, table: &Node) -> Result<Vec<StatedClaim>, Error> {
        table.allow_keys(&["optimizer", "error", "iterations", "source", "budget"])?;
        let budget = table.get("budget").map_or(Ok(false), Node::boolean)?;
        let source =
            table.get("source").map_or(Ok(String::new()), |node| node.line_of_text(200))?;
        let points =
            self.methods.iter().flat_map(|method| &method.points).map(|point| &point.label);
        let mut labels: Vec<_> = self.methods.iter().map(|method| &method.label).collect();
        labels.extend(points.filter(|label| self.methods.iter().all(|m| m.label != **label)));

        let mut claims = Vec::new();
        for node in table.require("optimizer")?.items()? {
            let optimizer = node.text()?.trim().to_owned();
            if !labels.contains(&&optimizer) {
                return Err(node.error(unknown_name("optimizer label", &optimizer, labels)));
            }
            for quantity in Quantity::ALL {
                if let Some(node) = table.get(quantity.name()) {
                    let (optimizer, source) = (optimizer.clone(), source.clone());
                    let claim = self.claim(node, quantity)?;
                    claims.push(StatedClaim {
                        optimizer,
                        quantity,
                        claim,
                        source,
                        budget: budget && quantity == Quantity::Error,
                    });
                }
            }
        }
        if claims.is_empty() {
            return Err(table.error("a claim needs `error`, `iterations` or both"));
        }
        Ok(claims)
    }

    fn claim(&self, node: &Node, quantity: Quantity) -> Result<Claim, Error> {
        let (relation, value) = match node.kind {
            Kind::Table(_) => {
                node.allow_keys(&["about", "at_most", "at_least", "tolerance"])?;
                let stated = RELATIONS.map(|(key, relation)| Some((relation, node.get(key)?)));
                match stated.into_iter().flatten().collect::<Vec<_>>()[..] {
                    [one] => one,
                    _ => return Err(node.error("give one of `about`, `at_most` and `at_least`")),
                }
            }
            _ => (Relation::About, node),
        };
        let mut scope = Vec::new();
        if quantity == Quantity::Iterations {
            scope.push(("log".to_owned(), 0.0));
        }
        if value.written().contains("theory") {
            scope.push(("theory".to_owned(), self.theory(value, quantity)?));
        }
        let exponent = value.number(Domain::Real, &scope)?;
        let usual = match quantity {
            Quantity::Error if self.axis == "n" => tolerance::ERROR,
            Quantity::Error => tolerance::ERROR_WIDE,
            Quantity::Iterations => tolerance::growth(exponent),
        };
        let tolerance = node.number_at("tolerance", Domain::AtLeast(0.0), &Vec::new())?;
        Ok(Claim { relation, exponent, tolerance: tolerance.unwrap_or(usual) })
    }

    /// The exponent of the error, or of the steps that a fixed step size needs.
    fn theory(&self, node: &Node, quantity: Quantity) -> Result<f64, Error> {
        let (first, last) = (&self.cells[0], &self.cells[self.cells.len() - 1]);
        let refusal = || node.error("the theory gives no exponent for this sweep; write a number");
        // The theory is in n/d, for a model that otherwise stays the same.
        let sign = match self.axis {
            "n" if first.identity == last.identity => 1.0,
            // A count that falls with d has no growth to fit.
            "dim" if first.size.n == last.size.n && quantity == Quantity::Error => -1.0,
            _ => return Err(refusal()),
        };
        let exponents = first.theory().filter(|_| first.theory() == last.theory());
        let exponents = exponents.ok_or_else(refusal)?;
        Ok(if quantity == Quantity::Error {
            sign * exponents.error
        } else {
            exponents.gd_iterations
        })
    }
}
