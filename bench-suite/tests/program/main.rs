//! The program, as its users call it.

mod bad_input;
mod controls;
mod every_pair;
mod experiments;
mod fit;
mod fit_inputs;
mod leaderboard;
mod limits;
mod outputs;
mod ownership;
mod published_methods;
mod rates;
mod report;
mod saved_files;
mod storage;
mod support;
mod traced;
mod verdicts;
mod wide_tables;
