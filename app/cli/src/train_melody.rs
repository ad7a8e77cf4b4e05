//! `cavatina train dqn`, `melody-lstm` and `rl-tuner`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cavatina_models::{kernels::simd::Simd, lstm::Lstm};
use cavatina_train::{
    composer::melody_choices,
    melody::{Dqn, Lesson, MelodyLstm, Method, RlTuner, Student},
    pop909::Split,
};

use crate::{assets, data::Data, output, progress};

const VALIDATE_EVERY: usize = 50;
/// The DQN learns from the opening bars of this many songs, since the composer has to read each of them.
const DQN_SONGS: usize = 240;
const DQN_BARS: usize = 32;

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    data: Data,
    /// Where the weights that validate best are kept. A checkpoint beside them is resumed from
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Updates in the whole run [default: as for the built-in weights]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    steps: Option<u32>,
}

#[derive(clap::Args)]
pub struct DqnArgs {
    #[command(flatten)]
    run: Run,
    /// Use Q-learning in place of the paper's printed update, which is a policy gradient
    #[arg(long)]
    q_learning: bool,
}

#[derive(clap::Args)]
pub struct RlTunerArgs {
    #[command(flatten)]
    run: Run,
    /// Weights from `cavatina train melody-lstm` to start from, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    note_model: Option<PathBuf>,
}

pub fn dqn(DqnArgs { run, q_learning }: DqnArgs) -> Result<()> {
    let weights = assets::weights(None)?;
    let choices = |split| -> Result<_> {
        let songs = run.data.load(split)?;
        let choices = melody_choices(&weights, &songs[..songs.len().min(DQN_SONGS)], DQN_BARS).concat();
        ensure!(!choices.is_empty(), "the songs have no melody in their first {DQN_BARS} bars");
        Ok(choices)
    };
    eprintln!("Reading the melodies with the composer");
    let method = if q_learning { Method::QLearning } else { Method::PolicyGradient };
    run.train(
        "dqn",
        &Dqn { method, training: choices(Split::Training)?, validation: choices(Split::Validation)? },
    )
}

pub fn melody_lstm(run: Run) -> Result<()> {
    run.train(
        "melody-lstm",
        &MelodyLstm::new(&run.data.load(Split::Training)?, &run.data.load(Split::Validation)?),
    )
}

pub fn rl_tuner(RlTunerArgs { run, note_model }: RlTunerArgs) -> Result<()> {
    let origin = assets::lstm_weights(note_model.as_deref(), assets::MELODY_LSTM_PATH)?;
    run.train("rl-tuner", &RlTuner::new(origin).context("the note model is not a Melody LSTM")?)
}

impl Run {
    fn train<L: Lesson>(&self, name: &str, lesson: &L) -> Result<()> {
        let out = self.out.clone().unwrap_or_else(|| format!("checkpoints/{name}.cvw").into());
        let (checkpoint, steps) =
            (out.with_extension("checkpoint"), self.steps.map_or(L::STEPS, |steps| steps as usize));
        let mut student = Student::new(lesson);
        if checkpoint.exists() {
            student = Student::resume::<L>(&output::read(&checkpoint)?)
                .with_context(|| format!("cannot resume from {}", checkpoint.display()))?;
            eprintln!("Resuming at step {} from {}", student.step, checkpoint.display());
        }
        out.parent().map(output::create_folder).transpose()?;
        let bar = progress::bar("Training", steps).with_position(student.step as u64);
        while student.step < steps {
            let loss = student.advance(lesson, steps);
            ensure!(loss.is_finite(), "the loss diverged at step {}", student.step);
            bar.inc(1);
            if student.step.is_multiple_of(VALIDATE_EVERY) || student.step == steps {
                let weights = student.weights();
                let figure = lesson.validate(&Lstm::new(Simd, weights.config, &weights.matrices));
                if figure < student.best {
                    student.best = figure;
                    output::write(&out, &weights.to_bytes())?;
                }
                output::write(&checkpoint, &student.checkpoint())?;
                let (step, seconds) = (student.step, bar.elapsed().as_secs());
                bar.suspend(|| eprintln!("step {step}, {seconds} s: loss {loss:.4}, validation {figure:.4}"));
            }
        }
        bar.finish_and_clear();
        println!("{} validates at {:.4}; lower is better", out.display(), student.best);
        Ok(())
    }
}
