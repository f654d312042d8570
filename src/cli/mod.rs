//! The command line: a file per command, and what they share.

mod apply;
mod cluster;
mod diagnostic;
mod files;
mod machine;
mod measuring;
mod optimize;
mod options;
mod plot;
mod profile;
mod project;
mod report;
mod show;
mod target;
mod tune;
mod variants;
mod worker;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Turns a plain C loop nest into fast code that computes the same bits.
#[derive(Parser)]
#[command(name = "tilewright", version)]
struct Arguments {
    /// Print no notes and no progress, only results, warnings and errors
    #[arg(short, long, global = true, help_heading = "Output")]
    quiet: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Show(show::Show),
    Apply(apply::Apply),
    Variants(variants::Variants),
    Optimize(optimize::Optimize),
    Tune(tune::Tune),
    Profile(profile::Compare),
    Report(report::Report),
    Machine(machine::Describe),
    Worker(worker::Worker),
    Job(cluster::Job),
}

/// Runs the command that the process was started with. The status is 0 when it is done, 1 when it
/// is refused or fails, and 2 for wrong usage.
pub fn main() -> ExitCode {
    let Arguments { quiet, command } = Arguments::parse();
    diagnostic::set_quiet(quiet);
    let outcome = match command {
        Command::Show(command) => command.run(),
        Command::Apply(command) => command.run(),
        Command::Variants(command) => command.run(),
        Command::Optimize(command) => command.run(),
        Command::Tune(command) => command.run(),
        Command::Profile(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Machine(command) => command.run(),
        Command::Worker(command) => command.run(),
        Command::Job(command) => command.run(),
    };
    outcome.map_or_else(
        |failure| {
            failure.emit();
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
