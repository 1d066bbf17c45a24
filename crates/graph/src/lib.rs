//! Expressions over one row, their derivatives, and their evaluation on blocks of rows. Knows no
//! model.
//!
//! A [`Builder`] records how one row is drawn and what its loss is, as arithmetic on [`Expr`]s.
//! The finished [`Graph`] draws rows, and a [`Loss`] is its mean loss on some rows.
//!
//! | Step | Module |
//! |---|---|
//! | Record each distinct operation once; fold constants; gather what depends on θ alone | `nodes` |
//! | Join additions and products into sums of products, however they were spelled | `fuse` |
//! | Write the derivatives as more nodes | `derive` |
//! | Group sums into matrix products, and assign registers | `schedule` |
//! | Run an instruction at a time on a tile of rows that stays in cache | `machine` |
//!
//! The arithmetic is that of real numbers: sums are reordered, a/b is a·(1/b), and 0·a is 0.

// Kernels index with constant bounds, so that the compiler keeps their arrays in registers.
#![allow(clippy::needless_range_loop)]

mod builder;
mod derive;
mod draw;
mod elementwise;
mod error;
mod expr;
mod functions;
mod fuse;
mod graph;
mod loss;
mod machine;
mod nodes;
mod op;
mod products;
mod program;
mod registers;
mod schedule;
mod tile;
mod total;

pub use builder::{Block, Builder, Variate};
pub use error::{GraphError, Limit};
pub use expr::{Expr, Operand};
pub use functions::{dot, logsumexp, matmul, softmax, sum};
pub use graph::Graph;
pub use loss::Loss;
