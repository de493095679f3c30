//! `sdl embed`.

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

fn model_for(index: &Index, given: Option<&str>) -> Result<Model> {
    let weights = match (given, &index.manifest.model) {
        (None, Some(pin)) => Weights::pinned(pin, &Meter::new())?,
        _ => Weights::named(given.unwrap_or(DEFAULT_MODEL), &Meter::new())?,
    };
    let model = Model::load(&weights)?;
    weights.keep().map(|()| model)
}

pub fn update(index: &Index, model: Option<&str>, follows_latest: bool) -> Result<(Ref, Report)> {
    layers::check_attachable(index)?;
    vectors::write(index, &model_for(index, model)?, follows_latest, &Meter::counting("card"))
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let (started, index) = (Instant::now(), context.open(arguments.which.index.as_deref())?);
    if arguments.texts {
        let texts = vectors::texts(&index, &model_for(&index, arguments.model.as_deref())?)?;
        let rows = texts.iter().map(|each| format!("{}\t{}\n", printable(&each.id), printable(&each.text)));
        return print(&format!("id\ttext\n{}", rows.collect::<String>()));
    }
    let (at, report) = update(&index, arguments.model.as_deref(), arguments.which.index.is_none())?;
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
