//! The models against their definitions, outside references, and each other.

mod densities;
mod glm;
mod gmm;
mod matrix_sensing;
mod mixture;
mod reference;
mod routes;
mod symmetric;
mod traced;
