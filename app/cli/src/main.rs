//! The command line.

mod assets;
mod binaural;
mod brief;
mod compose;
mod data;
mod ears;
mod evaluate_composer;
mod output;
mod progress;
mod render;
mod serve;
mod survey;
mod survey_new;
mod train_composer;
mod train_melody;
mod train_songbook;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Training frees and takes large buffers at every step, which the system's allocator returns to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "cavatina", version, about)]
enum Command {
    /// Compose a song, or continue, redo or accompany one, as MIDI or as sound
    Compose(Box<compose::Args>),
    /// Play a MIDI file into a WAV file, with its parts around the listener
    Render(render::Args),
    /// Put a recording at a place, or on a path, around the listener
    Binaural(binaural::Args),
    /// Make a listening test, or report on one
    #[command(subcommand)]
    Survey(Survey),
    /// Serve the studio and its listening tests
    Serve(serve::Args),
    /// Train a model
    #[command(subcommand)]
    Train(Train),
    /// Measure a model
    #[command(subcommand)]
    Evaluate(Evaluate),
}

#[derive(Subcommand)]
enum Survey {
    /// Build a study from audio files, MIDI files or the studio's songs
    New(Box<survey_new::Args>),
    /// Write a study as a folder that any web host can serve
    Export(survey::ExportArgs),
    /// Work out the statistics of a table of ratings, or of a study's answer files
    Report(survey::ReportArgs),
}

#[derive(Subcommand)]
enum Train {
    /// Train the composer on POP909; run it again to resume
    Composer(train_composer::Args),
    /// Count POP909's forms and densities, and hash its melodies for the copy check
    Songbook(train_songbook::Args),
    /// Train the guide that values each melody note by the theory rules
    Dqn(train_melody::DqnArgs),
    /// Train the Melody LSTM baseline
    MelodyLstm(train_melody::Run),
    /// Train the RL Tuner baseline
    RlTuner(train_melody::RlTunerArgs),
    /// Fit a model of the ears to a measured head
    Ears(ears::TrainArgs),
}

#[derive(Subcommand)]
enum Evaluate {
    /// Compare the composer with POP909's test songs, the paper's baselines and an n-gram model
    Composer(evaluate_composer::Args),
    /// Compare the ears with a measured head
    Ears(ears::EvaluateArgs),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Compose(args) => compose::run(*args),
        Command::Render(args) => render::run(args),
        Command::Binaural(args) => binaural::run(args),
        Command::Survey(Survey::New(args)) => survey_new::run(*args),
        Command::Survey(Survey::Export(args)) => survey::export(args),
        Command::Survey(Survey::Report(args)) => survey::report(args),
        Command::Serve(args) => serve::run(args),
        Command::Train(Train::Composer(args)) => train_composer::run(args),
        Command::Train(Train::Songbook(args)) => train_songbook::run(args),
        Command::Train(Train::Dqn(args)) => train_melody::dqn(args),
        Command::Train(Train::MelodyLstm(args)) => train_melody::melody_lstm(args),
        Command::Train(Train::RlTuner(args)) => train_melody::rl_tuner(args),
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
