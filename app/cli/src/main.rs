//! The command line.

mod assets;
mod output;
mod progress;
mod serve;
mod train_composer;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Training frees and takes large buffers at every step, which the system's allocator returns to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "cavatina", version, about)]
enum Command {
    /// Serve the studio
    Serve(serve::Args),
    /// Train a model
    #[command(subcommand)]
    Train(Train),
}

#[derive(Subcommand)]
enum Train {
    /// Train the composer on POP909; run it again to resume
    Composer(train_composer::Args),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Serve(args) => serve::run(args),
        Command::Train(Train::Composer(args)) => train_composer::run(args),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
