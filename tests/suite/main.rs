//! Every integration test, in one binary because each binary costs link time.

mod bench;
mod cases;
mod commands;
mod directives;
mod fortran_runs;
mod habits;
mod layers;
mod manual;
mod pages;
mod profile;
mod project;
mod property;
mod report;
mod scripts;
mod shipped;
mod slurm;
mod spaces;
mod support;
mod tune;
mod unchecked;
