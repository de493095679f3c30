//! Runs `sdl embed`, which lays the vectors of the cards over an index.
//!
//! Invariant: an index that already has vectors keeps its model, unless `--model` names another.

use std::time::Instant;

use clap::Args;
use indicatif::HumanBytes;

use super::progress::Meter;
use super::{Context, Which, print, print_outcome};
use crate::base::error::Result;
use crate::base::text::{count, printable};
use crate::features::embed::model::Model;
use crate::features::embed::vectors::{self, Report};
use crate::features::embed::weights::{DEFAULT_MODEL, Weights};
use crate::store::Ref;
use crate::store::index::Index;
use crate::store::index::layers;

#[derive(Args)]
pub struct Arguments {
    /// OWNER/NAME on Hugging Face, or a folder [default: the index's, or else sentence-transformers/all-MiniLM-L6-v2]
    #[arg(long)]
    model: Option<String>,
    /// Only print the text of each card, as tab-separated values
    #[arg(long, conflicts_with = "json")]
    texts: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    which: Which,
}

fn load_model(index: &Index, given: Option<&str>) -> Result<Model> {
    let weights = match (given, &index.manifest.model) {
        (Some(name), _) => Weights::named(name, &Meter::new())?,
        (None, Some(pin)) => Weights::pinned(pin, &Meter::new())?,
        (None, None) => Weights::named(DEFAULT_MODEL, &Meter::new())?,
    };
    let model = Model::load(&weights)?;
    // The weights are kept for later searches only once they are known to load.
    weights.keep()?;
    Ok(model)
}

/// Embeds the cards that have no vector yet, and gives the ref that includes the new layer.
pub fn update(index: &Index, model: Option<&str>, follows_latest: bool) -> Result<(Ref, Report)> {
    layers::check_attachable(index)?;
    let model = load_model(index, model)?;
    vectors::write(index, &model, follows_latest, &Meter::counting("card"))
}

fn print_texts(index: &Index, model: Option<&str>) -> Result<()> {
    let mut table = String::from("id\ttext\n");
    for card in vectors::texts(index, &load_model(index, model)?)? {
        table += &format!("{}\t{}\n", printable(&card.id), printable(&card.text));
    }
    print(&table)
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let started = Instant::now();
    let index = context.open(arguments.which.name())?;
    if arguments.texts {
        return print_texts(&index, arguments.model.as_deref());
    }
    let (at, report) = update(&index, arguments.model.as_deref(), arguments.which.is_latest())?;
    let line = format!(
        "Embedded {} of the {} of {} with {} in {:.1} s; {} new",
        report.embedded,
        count(report.cards, "card"),
        at.label(),
        printable(&report.model.name),
        started.elapsed().as_secs_f64(),
        HumanBytes(report.bytes_written)
    );
    print_outcome(arguments.json, &at, report, line)
}
