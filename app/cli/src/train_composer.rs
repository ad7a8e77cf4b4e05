//! `cavatina train composer`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cavatina_models::composer::Size;
use cavatina_train::{
    composer::{Losses, Recipe, Trainer},
    pop909::Split,
};
use clap::builder::RangedU64ValueParser;

use crate::{data::Data, output, progress};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: Data,
    /// Where the weights that validate best are kept
    #[arg(long, value_name = "FILE", default_value = "checkpoints/composer.cvw")]
    out: PathBuf,
    /// Written at each validation, and resumed from if it exists [default: beside the weights]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Train on the graphics card, through wgpu
    #[cfg(feature = "gpu")]
    #[arg(long)]
    gpu: bool,
    /// Segments of one window in each update
    #[arg(long, default_value_t = 16, value_parser = RangedU64ValueParser::<usize>::new().range(1..=256))]
    batch: usize,
    /// Updates in the whole run
    #[arg(long, default_value_t = 4_000, value_parser = positive())]
    steps: usize,
    #[arg(long, value_name = "STEPS", default_value_t = 250, value_parser = positive())]
    validate_every: usize,
    #[arg(long, default_value_t = 5)]
    layers: usize,
    #[arg(long, default_value_t = 192)]
    width: usize,
    #[arg(long, default_value_t = 6)]
    heads: usize,
    /// How many events each layer looks back
    #[arg(long, default_value_t = 256)]
    window: usize,
    #[arg(long, default_value_t = 0.003, value_parser = fraction)]
    learning_rate: f64,
    #[arg(long, default_value_t = 0.3, value_parser = fraction)]
    weight_decay: f64,
    #[arg(long, default_value_t = 0.1, value_parser = fraction)]
    dropout: f64,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..1.0).contains(value))
        .ok_or("it must be at least 0 and less than 1")
}

pub fn run(args: Args) -> Result<()> {
    let checkpoint = args.checkpoint.clone().unwrap_or_else(|| args.out.with_extension("checkpoint"));
    let mut trainer = start(&args, &checkpoint)?;
    #[cfg(feature = "gpu")]
    if args.gpu {
        trainer.move_to(cavatina_models::kernels::batched::graphics_card()?);
    }
    let data = &args.data;
    let (training, validation) = (data.load(Split::Training)?, data.load(Split::Validation)?);
    let labels = if data.has_labels() { "with" } else { "without" };
    eprintln!(
        "{} training and {} validation songs, {labels} phrase labels",
        training.len(),
        validation.len()
    );
    for folder in [&args.out, &checkpoint].into_iter().filter_map(|path| path.parent()) {
        output::create_folder(folder)?;
    }

    let bar = progress::bar("Training", args.steps).with_position(trainer.step as u64);
    let mut recent = Vec::new();
    while trainer.step < args.steps {
        let losses = trainer.advance(&training, args.steps);
        ensure!(
            losses.per_event().is_finite(),
            "the loss diverged at step {}; lower --learning-rate",
            trainer.step
        );
        recent.push(losses);
        bar.set_message(format!("loss {:.3}", losses.per_event()));
        bar.inc(1);
        if !trainer.step.is_multiple_of(args.validate_every) && trainer.step < args.steps {
            continue;
        }
        let loss = trainer.validate(&validation).per_event();
        if loss < trainer.best_loss {
            trainer.best_loss = loss;
            output::write(&args.out, &trainer.weights().to_bytes())?;
        }
        output::write(&checkpoint, &trainer.checkpoint())?;
        let (step, epoch) = (trainer.step, trainer.songs_drawn() as f64 / training.len() as f64);
        let (trained, seconds) = (recent.drain(..).sum::<Losses>().per_event(), bar.elapsed().as_secs());
        bar.suspend(|| {
            eprintln!(
                "step {step}, epoch {epoch:.1}, {seconds} s: training {trained:.4}, validation {loss:.4}"
            )
        });
    }
    bar.finish_and_clear();
    println!("{} validates at {:.4} nats an event", args.out.display(), trainer.best_loss);
    Ok(())
}

fn start(args: &Args, checkpoint: &Path) -> Result<Trainer> {
    let size = Size { layers: args.layers, width: args.width, heads: args.heads, window: args.window };
    size.check()?;
    let recipe = Recipe {
        size,
        batch: args.batch,
        learning_rate: args.learning_rate,
        weight_decay: args.weight_decay as f32,
        dropout: args.dropout as f32,
        seed: args.seed,
    };
    if !checkpoint.exists() {
        return Ok(Trainer::new(recipe));
    }
    let cannot_resume = || format!("cannot resume from {}", checkpoint.display());
    let mut trainer = Trainer::resume(&output::read(checkpoint)?).with_context(cannot_resume)?;
    let Size { layers, width, heads, window } = trainer.recipe.size;
    ensure!(
        trainer.recipe.size == size,
        "{}: it has --layers {layers} --width {width} --heads {heads} --window {window}; give those, or another --out",
        cannot_resume()
    );
    eprintln!("Resuming at step {} from {}", trainer.step, checkpoint.display());
    trainer.recipe = recipe;
    Ok(trainer)
}
