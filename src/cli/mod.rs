//! The command line: a file per command, and what they share.

mod apply;
mod cluster;
mod diagnostic;
mod extras;
mod files;
mod import;
mod machine;
mod measuring;
mod optimize;
mod options;
mod plot;
mod profile;
mod project;
mod report;
mod show;
mod source;
mod target;
mod tune;
mod variants;
mod worker;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use itertools::Itertools;

/// Turns a plain C or Fortran loop nest into fast code that computes the same bits.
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
    Import(import::Import),
    Completions(extras::Completions),
    Man(extras::Man),
    Definitions(extras::Definitions),
    Worker(worker::Worker),
    Job(cluster::Job),
}

/// The command line, with examples in the help of each command.
fn command() -> clap::Command {
    let of = |name: &str| {
        let lines = include_str!("examples.txt").lines();
        lines.filter(|line| line.split(' ').nth(1) == Some(name)).collect_vec()
    };
    let listed = |examples: &[&str]| format!("Examples:\n  {}", examples.join("\n  "));
    let whole =
        Arguments::command().after_help(listed(&["show", "optimize", "tune"].map(|it| of(it)[0])));
    whole.mut_subcommands(|each| {
        let examples = listed(&of(each.get_name()));
        each.after_help(examples)
    })
}

/// Runs the command that the process was started with. The status is 0 when it is done, 1 when it
/// is refused or fails, and 2 for wrong usage.
pub fn main() -> ExitCode {
    let arguments = Arguments::from_arg_matches(&command().get_matches());
    let Arguments { quiet, command } = arguments.unwrap_or_else(|error| error.exit());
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
        Command::Import(command) => command.run(),
        Command::Completions(command) => command.run(),
        Command::Man(command) => command.run(),
        Command::Definitions(command) => command.run(),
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
