//! The command line.

mod assets;
mod binaural;
mod compose;
mod ears;
mod evaluate_composer;
mod output;
mod progress;
mod render;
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
    /// Compose a song, as MIDI or as sound
    Compose(compose::Args),
    /// Play a MIDI file into a WAV file, with its parts around the listener
    Render(render::Args),
    /// Put a recording at a place, or on a path, around the listener
    Binaural(binaural::Args),
    /// Serve the studio
    Serve(serve::Args),
    /// Train a model
    #[command(subcommand)]
    Train(Train),
    /// Measure a model
    #[command(subcommand)]
    Evaluate(Evaluate),
}

#[derive(Subcommand)]
enum Train {
    /// Train the composer on POP909; run it again to resume
    Composer(train_composer::Args),
    /// Fit a model of the ears to a measured head
    Ears(ears::TrainArgs),
}

#[derive(Subcommand)]
enum Evaluate {
    /// Compare the composer with an n-gram model on POP909's test songs
    Composer(evaluate_composer::Args),
    /// Compare the ears with a measured head
    Ears(ears::EvaluateArgs),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Compose(args) => compose::run(args),
        Command::Render(args) => render::run(args),
        Command::Binaural(args) => binaural::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Train(Train::Composer(args)) => train_composer::run(args),
        Command::Train(Train::Ears(args)) => ears::train(args),
        Command::Evaluate(Evaluate::Composer(args)) => evaluate_composer::run(args),
        Command::Evaluate(Evaluate::Ears(args)) => ears::evaluate(args),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
