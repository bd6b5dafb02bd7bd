//! `cargo xtask`: the commands that build, test, measure and package the addon.

mod files;
mod godot;
mod log;
mod process;
mod project;
mod scenarios;
mod tally;

use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::godot::Godot;
use crate::project::Engine;
use crate::tally::Tally;

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<bool> {
    let mut args = pico_args::Arguments::from_env();
    if args.subcommand()?.as_deref() != Some("scenarios") {
        bail!("usage: cargo xtask scenarios [--engine jolt|godot] [--verbose] [FILTER...]");
    }
    let engines = args.opt_value_from_str("--engine")?.map_or(Engine::BOTH.to_vec(), |e| vec![e]);
    let mut tally = Tally::new(args.contains("--verbose"));
    let filters: Vec<_> = args.finish().iter().map(|f| f.to_string_lossy().into_owned()).collect();
    scenarios::run(&Godot::find()?, &engines, &filters, &mut tally)?;
    Ok(tally.finish())
}
