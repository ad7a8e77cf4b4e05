//! The project's chores.

use std::{
    env::{self, consts::EXE_SUFFIX},
    fs,
    path::{self, Path, PathBuf},
    process::{Command, ExitCode},
    thread,
};

use anyhow::{Context, Result};
use cavatina_server::{Options, Server, Site};
use cavatina_site::{
    Builder, Group,
    process::{npm, run},
};
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Build the site and serve it
    Serve {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        modules: Modules,
    },
    /// Build the site into target/site
    Site(Modules),
    /// Run the formatters, the linters, the Rust tests and the browser tests
    Test,
    /// Time the studio and its peers in one browser
    Bench {
        /// Also write the rows to this file, as a list of {name, peer, ratio, target}
        #[arg(long, value_name = "FILE")]
        json: Option<PathBuf>,
        /// Run only the benchmarks whose file name contains this
        filter: Option<String>,
    },
    /// Write dist/site and dist/cavatina
    Dist,
}

#[derive(clap::Args)]
struct Modules {
    /// Do not compile the WebGPU module, which is slow; an earlier build of it is still used
    #[arg(long)]
    no_gpu: bool,
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Serve { options, modules } => serve(&options, &modules),
        Task::Site(modules) => build_site(&site_folder(), &modules),
        Task::Test => test(),
        Task::Bench { json, filter } => bench(json, filter),
        Task::Dist => dist(),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this package is in app/xtask")
}

fn builder() -> Builder {
    Builder { root: root().into(), target: env!("CAVATINA_TARGET_DIR").into() }
}

fn site_folder() -> PathBuf {
    builder().target.join("site")
}

fn build_site(out: &Path, modules: &Modules) -> Result<()> {
    builder().compile(Group::Studio)?;
    if !modules.no_gpu {
        builder().compile(Group::Gpu)?;
    }
    builder().assemble(out)
}

fn serve(options: &Options, modules: &Modules) -> Result<()> {
    let server = Server::bind(options)?;
    build_site(&site_folder(), &Modules { no_gpu: true })?;
    if !modules.no_gpu {
        eprintln!("The WebGPU back end is being built in the background. The studio works without it.");
        thread::spawn(|| match add_gpu_module() {
            Ok(()) => eprintln!("The WebGPU back end is ready for pages opened from now on."),
            Err(error) => eprintln!("The WebGPU back end could not be built: {error:#}"),
        });
    }
    server.run(Site::Folder(site_folder()))
}

fn add_gpu_module() -> Result<()> {
    // At low priority, since the user is listening by now.
    let build: &[&str] = if cfg!(unix) { &["nice", "-n19", "cargo", "build"] } else { &["cargo", "build"] };
    run(builder().cargo(Group::Gpu, build)?.arg("--quiet"))?;
    builder().assemble(&site_folder())
}

fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root()).args(arguments.split(' '));
    command
}

/// npm in `tests/`, whose scripts find the site and the program through the environment.
fn npm_in_tests(arguments: &str) -> Command {
    let mut command = npm();
    command.current_dir(root().join("tests")).args(arguments.split(' ')).env("CAVATINA_SITE", site_folder());
    command
}

fn test() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut npm_in_tests("ci --no-audit --no-fund"))?;
    run(&mut npm_in_tests("run lint"))?;
    build_site(&site_folder(), &Modules { no_gpu: false })?;
    run(&mut npm_in_tests("run types"))?;
    for group in [Group::Studio, Group::Gpu] {
        run(builder().cargo(group, &["cargo", "clippy"])?.args(["--", "-D", "warnings"]))?;
    }
    run(&mut cargo(
        "clippy --release --locked --workspace --exclude cavatina-gpu --all-targets --features cavatina/gpu -- -D warnings",
    ))?;
    run(&mut cargo("test --release --locked --workspace --exclude cavatina-gpu"))?;
    run(npm_in_tests("test").env("CAVATINA_PROGRAM", program("release")?))
}

fn bench(json: Option<PathBuf>, filter: Option<String>) -> Result<()> {
    build_site(&site_folder(), &Modules { no_gpu: true })?;
    run(builder().cargo(Group::Studio, &["cargo", "build"])?.args(["--package", "cavatina-bench-stage"]))?;
    run(&mut npm_in_tests("ci --no-audit --no-fund"))?;
    run(&mut cargo(
        "build --release --locked --workspace --exclude cavatina-gpu --no-default-features --bin cavatina --bin cavatina-crowd",
    ))?;
    let mut bench = npm_in_tests("run --silent bench --");
    bench.env("CAVATINA_PROGRAM", program("release")?);
    if let Some(json) = json {
        bench.arg("--json").arg(path::absolute(json)?);
    }
    run(bench.args(filter))
}

fn dist() -> Result<()> {
    let dist = root().join("dist");
    build_site(&dist.join("site"), &Modules { no_gpu: false })?;
    run(&mut cargo("build --profile dist --locked --package cavatina"))?;
    let out = dist.join(format!("cavatina{EXE_SUFFIX}"));
    fs::copy(program("dist")?, &out).with_context(|| format!("cannot write {}", out.display()))?;
    println!("Wrote {} and {}", dist.join("site").display(), out.display());
    Ok(())
}

/// Cargo keeps each profile's folder beside the one that holds xtask, wherever the user has put them.
fn program(profile: &str) -> Result<PathBuf> {
    let xtask = env::current_exe()?;
    let profiles = xtask.ancestors().nth(2).context("xtask is not in cargo's target folder")?;
    Ok(profiles.join(profile).join(format!("cavatina{EXE_SUFFIX}")))
}
